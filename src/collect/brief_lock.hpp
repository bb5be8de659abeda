#pragma once

#include <atomic>
#include <chrono>
#include <thread>

namespace kprof::collect {

/// Returns once `done()` holds. For waits that are nearly always over in microseconds.
template <class Condition>
[[gnu::noinline]] void poll_until(Condition done) {
  constexpr int yields = 100;
  for (int tries = 0; !done(); tries += tries < yields ? 1 : 0) {
    if (tries < yields) std::this_thread::yield();
    if (tries == yields) std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

/// A lock for bookkeeping that every launch does. It costs one atomic operation where std::mutex costs two,
/// because it wakes nobody: whoever finds it held polls.
class BriefLock {
 public:
  void lock() {
    if (!try_lock()) poll_until([this] { return !held_.load(std::memory_order_relaxed) && try_lock(); });
  }
  bool try_lock() { return !held_.exchange(true, std::memory_order_acquire); }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_{false};
};

}  // namespace kprof::collect
