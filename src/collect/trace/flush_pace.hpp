#pragma once

#include <chrono>
#include <optional>

#include "base/mutex.hpp"
#include "kprof/error.hpp"

namespace kprof::collect {

/// Keeps a timeline from holding up the program unnoticed: a thread that waits for kprof launches nothing,
/// and the timeline shows that as an idle GPU. Thread-safe.
class FlushPace {
 public:
  using Clock = std::chrono::steady_clock;

  explicit FlushPace(Clock::time_point start = Clock::now()) : start_(start), last_range_(start) {}

  /// Counts a range's end. Returns true while the run is busy, which is once 32 more ranges have ended than
  /// one in every 2 ms. Reading each of them would then cost more than the program's own work.
  bool count_range(Clock::time_point now = Clock::now());
  /// A thread of the program has just spent `time` on reading finished work as its range ended.
  void add_reading(Clock::duration time, Clock::time_point now = Clock::now());
  /// A thread of the program has just spent `time` on a backlog that kprof's thread could not clear.
  void add_catching_up(Clock::duration time);

  /// The diagnostic for the waits so far, if any have been added since the last one. Readings get one only
  /// once they have taken a quarter of a second and 1% of the run.
  std::optional<Diagnostic> take_diagnostic(Clock::time_point now = Clock::now());

 private:
  base::Mutex mutex_;
  const Clock::time_point start_;
  Clock::time_point last_range_ KPROF_GUARDED_BY(mutex_);
  Clock::duration lead_ KPROF_GUARDED_BY(mutex_){};  // how far the ranges are ahead of one in every 2 ms
  Clock::duration reading_ KPROF_GUARDED_BY(mutex_){};
  Clock::duration catching_up_ KPROF_GUARDED_BY(mutex_){};
  Clock::duration reported_ KPROF_GUARDED_BY(mutex_){};
};

}  // namespace kprof::collect
