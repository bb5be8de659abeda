#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>

namespace kprof::collect {

/// Keeps counting and tracing apart in time, since CUPTI does not promise that they can run together. Any
/// number of GPUs may count at once; tracing is for the whole process.
class Turns {
 public:
  /// The turn ends with the last copy. Null if it was not had in time.
  using Turn = std::shared_ptr<void>;

  Turn to_count(std::chrono::seconds patience) {
    std::unique_lock lock(mutex_);
    if (!changed_.wait_for(lock, patience, [&] { return tracing_ == 0; })) return nullptr;
    return take(counting_, lock);
  }

  Turn to_trace(std::chrono::seconds patience) {
    std::unique_lock lock(mutex_);
    if (!changed_.wait_for(lock, patience, [&] { return tracing_ == 0 && counting_ == 0; })) return nullptr;
    return take(tracing_, lock);
  }

 private:
  Turn take(int& holders, std::unique_lock<std::mutex>& lock) {
    ++holders;
    lock.unlock();
    return {&holders, [this](int* count) {
              const std::lock_guard giving_back(mutex_);
              --*count;
              changed_.notify_all();
            }};
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  int counting_ = 0;
  int tracing_ = 0;
};

}  // namespace kprof::collect
