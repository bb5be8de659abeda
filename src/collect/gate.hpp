#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <utility>

#include "collect/brief_lock.hpp"

namespace kprof::collect {

/// Keeps a context's launches apart from its boundaries. Launches pass together; a boundary or a profiled
/// launch holds it alone, and goes ahead of launches that arrive later.
class Gate {
 public:
  /// `entrance` is the lock that a launch holds anyway, so that entering costs it nothing more.
  explicit Gate(BriefLock& entrance) : entrance_(entrance) {}

  /// With `entrance` held, which is let go while the gate is closed.
  void enter() {
    if (closed_) wait_to_enter();
    ++entered_;
  }
  // The rest are called without it.
  void leave() { left_.fetch_add(1, std::memory_order_release); }
  void lock();
  void unlock();

  /// How many have entered and left. If it is the same once the gate is held alone, nothing was inside
  /// meanwhile.
  using Traffic = std::pair<std::uint64_t, std::uint64_t>;
  [[nodiscard]] Traffic traffic() const;

 private:
  void wait_to_enter();

  BriefLock& entrance_;  // guards all but `left_`
  std::condition_variable_any changed_;
  bool closed_ = false;
  int waiting_to_enter_ = 0;
  std::uint64_t entered_ = 0;
  std::atomic<std::uint64_t> left_{0};
};

}  // namespace kprof::collect
