#include "collect/sync/launch_lock.hpp"

namespace kprof::collect {

void LaunchLock::enter() {
  const base::Lock lock(mutex_);
  if (closed_) {
    ++waiting_to_enter_;
    while (closed_) changed_.wait(mutex_);
    if (--waiting_to_enter_ == 0) changed_.notify_all();
  }
  ++entered_;
}

void LaunchLock::leave() {
  const base::Lock lock(mutex_);
  if (++left_ == entered_ && closed_) changed_.notify_all();
}

void LaunchLock::lock() {
  const base::Lock lock(mutex_);
  // Launches that the last holder kept waiting go first, so that a run of boundaries cannot starve them.
  while (closed_ || waiting_to_enter_ != 0) changed_.wait(mutex_);
  closed_ = true;
  while (left_ != entered_ && waits_for_launches_) changed_.wait(mutex_);
}

void LaunchLock::unlock() {
  const base::Lock lock(mutex_);
  closed_ = false;
  changed_.notify_all();
}

void LaunchLock::forget_launches() {
  const base::Lock lock(mutex_);
  waits_for_launches_ = false;
  changed_.notify_all();
}

LaunchLock::Traffic LaunchLock::traffic() const {
  const base::Lock lock(mutex_);
  return {entered_, left_};
}

}  // namespace kprof::collect
