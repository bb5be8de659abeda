#include "collect/gate.hpp"

#include "nvidia/lifetime.hpp"

namespace kprof::collect {

[[gnu::noinline]] void Gate::wait_to_enter() {
  ++waiting_to_enter_;
  changed_.wait(entrance_, [&] { return !closed_; });
  if (--waiting_to_enter_ == 0) changed_.notify_all();
}

void Gate::lock() {
  std::unique_lock held(entrance_);
  // Launches that the last holder kept waiting go first, so that a run of boundaries cannot starve them.
  changed_.wait(held, [&] { return !closed_ && waiting_to_enter_ == 0; });
  closed_ = true;
  const std::uint64_t entered = entered_;
  held.unlock();
  // After a fatal error of CUPTI, the exits of the launches that are inside are never heard.
  poll_until(
      [&] { return left_.load(std::memory_order_acquire) == entered || nvidia::fatal_error() != nullptr; });
}

void Gate::unlock() {
  const std::lock_guard held(entrance_);
  closed_ = false;
  changed_.notify_all();
}

Gate::Traffic Gate::traffic() const {
  const std::lock_guard held(entrance_);
  return {entered_, left_.load(std::memory_order_acquire)};
}

}  // namespace kprof::collect
