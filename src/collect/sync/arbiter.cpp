#include "collect/sync/arbiter.hpp"

#include <algorithm>

namespace kprof::collect {
namespace {

bool has_one_user(Facility facility) {
  return facility == Facility::tracing || facility == Facility::measured_lines;
}

}  // namespace

Arbiter::Turn Arbiter::take(Facility facility, ThreadId thread, std::chrono::milliseconds patience) {
  const int alone = has_one_user(facility) ? 1 : 0;
  const auto is_this_thread = [&](const Holder& holder) {
    return holder.thread == thread && thread != 0 && (alone != 0 || has_one_user(holder.facility));
  };
  const Clock::time_point asked = Clock::now();
  std::list<Holder>::iterator entry;
  {
    const base::Lock lock(mutex_);
    while (alone != 0 ? !holders_.empty() : sole_users_ != 0) {
      if (std::any_of(holders_.begin(), holders_.end(), is_this_thread)) return nullptr;
      // While a run is stuck, only the first range to ask waits for it.
      const Clock::time_point deadline =
          (alone != 0 ? std::max(asked, last_progress_) : last_progress_) + patience;
      if (Clock::now() >= deadline) return nullptr;
      changed_.wait_until(mutex_, deadline);
    }
    entry = holders_.insert(holders_.end(), {facility, thread});
    sole_users_ += alone;
    if (alone != 0) last_progress_ = Clock::now();
  }
  return {this, [entry, alone](Arbiter* arbiter) {
            const base::Lock lock(arbiter->mutex_);
            arbiter->holders_.erase(entry);
            arbiter->sole_users_ -= alone;
            arbiter->changed_.notify_all();
          }};
}

void Arbiter::note_progress() {
  const base::Lock lock(mutex_);
  last_progress_ = Clock::now();
}

}  // namespace kprof::collect
