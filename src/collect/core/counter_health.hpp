#pragma once

#include <atomic>

#include "base/mutex.hpp"
#include "kprof/error.hpp"

namespace kprof::collect {

/// Notices counters that are plainly not working although every call succeeds, so that the session can go on
/// with times. One record with warps proves that they work. Once they have failed, they stay failed.
/// Thread-safe.
class CounterHealth {
 public:
  /// For each decoded record that launched kernels and asked for their warps.
  void note_record(bool has_warps);
  /// For a refusal that no later launch can get past.
  void fail(Diagnostic cause);

  [[nodiscard]] bool has_failed() const { return failed_.load(std::memory_order_acquire); }
  /// Only once `has_failed`.
  [[nodiscard]] const Diagnostic& cause() const { return cause_; }

 private:
  base::Mutex mutex_;
  bool works_ KPROF_GUARDED_BY(mutex_) = false;
  int records_without_warps_ KPROF_GUARDED_BY(mutex_) = 0;
  Diagnostic cause_;
  std::atomic<bool> failed_{false};
};

}  // namespace kprof::collect
