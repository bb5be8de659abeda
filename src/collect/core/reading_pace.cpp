#include "collect/core/reading_pace.hpp"

namespace kprof::collect {

bool ReadingPace::add_cost(Clock::duration cost, Clock::time_point now) {
  const base::Lock lock(mutex_);
  cost_ += cost;
  if (strict_ || in_batches_) return false;
  in_batches_ = cost_ >= std::chrono::seconds(2) && cost_ * 10 > now - start_;
  return in_batches_;
}

bool ReadingPace::in_batches() const {
  const base::Lock lock(mutex_);
  return in_batches_;
}

// The question is asked only as ranges start and end. With half a second, ranges that come less than half a
// second apart are read within a second, and ranges that come further apart are each read as they end.
bool ReadingPace::is_due(Clock::time_point last_reading, Clock::time_point now) const {
  return !in_batches() || now - last_reading >= std::chrono::milliseconds(500);
}

}  // namespace kprof::collect
