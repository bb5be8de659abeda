#pragma once

#include <exception>
#include <string>

#include "collect/core/recorder.hpp"

namespace kprof::collect {

/// A status and its reason.
struct Outcome {
  Status status = Status::ok;
  std::string reason;

  /// Takes `other` if its status is the more serious.
  void worsen(Outcome other);
  /// Gives the record this status, unless the record's own is at least as serious.
  void apply(Record::Data& record) const;
};

/// For a range none of whose launches was selected, or that had none.
Outcome nothing_selected(std::uint64_t launches);

/// Makes a usable record `incomplete`, and adds to its reason.
void add_shortfall(Record::Data& record, const std::string& reason);

/// Diagnoses an exception, and returns the outcome for the records that it interrupted.
Outcome outcome_of(const std::exception& error, Recorder& recorder);

}  // namespace kprof::collect
