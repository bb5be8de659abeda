#include "collect/gate.hpp"

namespace kprof::collect {

void Gate::wait_to_enter() {
  std::unique_lock lock(mutex_);
  state_.fetch_sub(one_inside);
  ++waiting_to_enter_;
  changed_.notify_all();
  changed_.wait(lock, [&] { return (state_ & closed) == 0; });
  state_.fetch_add(one_inside + one_entry);
  --waiting_to_enter_;
  changed_.notify_all();
}

void Gate::wake() {
  const std::lock_guard lock(mutex_);
  changed_.notify_all();
}

void Gate::lock() {
  std::unique_lock lock(mutex_);
  // Launches that the last holder kept waiting go first, so that a run of boundaries cannot starve them.
  changed_.wait(lock, [&] { return (state_ & closed) == 0 && waiting_to_enter_ == 0; });
  state_.fetch_or(closed);
  changed_.wait(lock, [&] { return state_ % one_entry == closed; });
}

void Gate::unlock() {
  const std::lock_guard lock(mutex_);
  state_.fetch_and(~closed);
  changed_.notify_all();
}

}  // namespace kprof::collect
