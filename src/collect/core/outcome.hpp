#pragma once

#include <exception>
#include <string>

#include "collect/core/recorder.hpp"

namespace kprof::collect {

/// A status and its reason.
struct Outcome {
  Status status = Status::ok;
  std::string reason;

  /// Takes `other` if it is the graver.
  void worsen(Outcome other);
  /// Gives the record this status, unless its own is as grave.
  void apply(Record::Data& record) const;
};

/// Diagnoses an exception, and says what it makes of the records that it interrupted.
Outcome outcome_of(const std::exception& error, Recorder& recorder);

}  // namespace kprof::collect
