#pragma once

#include <exception>
#include <string>

#include "collect/core/recorder.hpp"

namespace kprof::collect {

/// A status and its reason.
struct Verdict {
  Status status = Status::ok;
  std::string reason;

  /// Takes `other` if it is the graver.
  void worsen(Verdict other);
  /// Gives the record this status, unless its own is as grave.
  void apply(Record::Data& record) const;
};

/// Diagnoses an exception, and says what it makes of the records that it interrupted.
Verdict verdict_of(const std::exception& error, Recorder& recorder);

}  // namespace kprof::collect
