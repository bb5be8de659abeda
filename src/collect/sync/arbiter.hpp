#pragma once

#include <chrono>
#include <cstdint>
#include <list>
#include <memory>

#include "base/mutex.hpp"

namespace kprof::collect {

/// Zero stands for no thread: a profiler window belongs to the whole process.
using ThreadId = std::uint64_t;

/// The parts of CUPTI that must take turns, since it does not promise that they can run together.
enum class Facility : std::uint8_t {
  // Any number of ranges, launches and GPUs may use one of these at once. A session's mode uses only one.
  range_profiler,
  pc_sampling,
  sass_metrics,
  // These have one user at a time in the whole process, and shut out all the rest.
  tracing,
  measured_lines,  ///< PC sampling and then SASS metrics, for the runs of one Session::measure.
};

/// Grants CUPTI's facilities to the threads of one session. Thread-safe.
class Arbiter {
 public:
  /// The turn ends with its last copy, on any thread.
  using Turn = std::shared_ptr<void>;

  /// Waits until the facility is free. Returns null at once if `thread` itself is in the way. Returns null
  /// too if a holder has been in the way for `patience` without calling `note_progress`, since that holder
  /// may be waiting for `thread`.
  Turn take(Facility facility, ThreadId thread, std::chrono::milliseconds patience);
  /// A measurement has finished one run of its work.
  void note_progress();

 private:
  using Clock = base::Condition::Clock;
  struct Holder {
    Facility facility;
    ThreadId thread;
  };

  base::Mutex mutex_;
  base::Condition changed_;
  std::list<Holder> holders_ KPROF_GUARDED_BY(mutex_);
  int sole_users_ KPROF_GUARDED_BY(mutex_) = 0;
  Clock::time_point last_progress_ KPROF_GUARDED_BY(mutex_);
};

}  // namespace kprof::collect
