#pragma once

#include <chrono>
#include "base/mutex.hpp"

namespace kprof::collect {

/// Decides whether the results of a range are read as soon as it ends, or later, in a batch with others.
///
/// Reading at once means that a crash loses nothing, but on hardware each reading may take tens of
/// milliseconds. So ranges are read at once until reading has cost two seconds and over a tenth of the run,
/// and in batches from then on. Thread-safe.
class ReadingPace {
 public:
  using Clock = std::chrono::steady_clock;

  /// With `strict` (Options::read_each_range) it never changes to batches.
  explicit ReadingPace(bool strict, Clock::time_point start = Clock::now())
      : strict_(strict), start_(start) {}

  /// Adds the time that one reading took. Returns true once: when that changes the pace to batches.
  bool add_cost(Clock::duration cost, Clock::time_point now = Clock::now());
  [[nodiscard]] bool in_batches() const;
  /// Whether ranges that have ended should be read now, given when their GPU was last read.
  [[nodiscard]] bool is_due(Clock::time_point last_reading, Clock::time_point now = Clock::now()) const;

 private:
  const bool strict_;
  const Clock::time_point start_;
  mutable base::Mutex mutex_;
  Clock::duration cost_ KPROF_GUARDED_BY(mutex_){};
  bool in_batches_ KPROF_GUARDED_BY(mutex_) = false;
};

}  // namespace kprof::collect
