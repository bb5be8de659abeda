#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace kprof::collect {

/// Keeps a context's launches apart from its boundaries. Launches pass together, at one atomic operation each
/// way; a boundary or a profiled launch holds it alone, and goes ahead of launches that arrive later.
class Gate {
 public:
  void enter() {
    if ((state_.fetch_add(one_inside + one_entry, std::memory_order_acquire) & closed) != 0) wait_to_enter();
  }
  void leave() {
    if ((state_.fetch_sub(one_inside, std::memory_order_release) & closed) != 0) wake();
  }

  void lock();
  void unlock();

  /// Nothing went through the gate between two equal readings, if the first found nobody inside.
  [[nodiscard]] std::uint64_t traffic() const { return state_.load(std::memory_order_acquire) & ~closed; }

 private:
  // From the lowest bit: closed, how many are inside, how many ever entered.
  static constexpr std::uint64_t closed = 1;
  static constexpr std::uint64_t one_inside = 2;
  static constexpr std::uint64_t one_entry = std::uint64_t{1} << 24;

  void wait_to_enter();
  void wake();

  std::atomic<std::uint64_t> state_{0};
  std::mutex mutex_;
  std::condition_variable changed_;
  int waiting_to_enter_ = 0;
};

}  // namespace kprof::collect
