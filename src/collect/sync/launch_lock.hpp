#pragma once

#include <cstdint>
#include <utility>

#include "base/mutex.hpp"

namespace kprof::collect {

/// Keeps the launches of one context apart from its range boundaries, like a reader-writer lock. Any number
/// of launches may be between `enter` and `leave` at once. A boundary or a profiled launch holds it alone
/// with `lock`, and goes ahead of launches that arrive later. It may be unlocked from another thread.
class LaunchLock {
 public:
  void enter();
  void leave();
  void lock();
  void unlock();
  /// From now on `lock` does not wait for launches to leave. Call it when their exits will go unheard.
  void forget_launches();

  /// How many launches have entered and left. If it is the same once the launch lock is held alone,
  /// none was inside meanwhile.
  using Traffic = std::pair<std::uint64_t, std::uint64_t>;
  [[nodiscard]] Traffic traffic() const;

 private:
  mutable base::Mutex mutex_;
  base::Condition changed_;
  bool closed_ KPROF_GUARDED_BY(mutex_) = false;
  bool waits_for_launches_ KPROF_GUARDED_BY(mutex_) = true;
  int waiting_to_enter_ KPROF_GUARDED_BY(mutex_) = 0;
  std::uint64_t entered_ KPROF_GUARDED_BY(mutex_) = 0;
  std::uint64_t left_ KPROF_GUARDED_BY(mutex_) = 0;
};

}  // namespace kprof::collect
