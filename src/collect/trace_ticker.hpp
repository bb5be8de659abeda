#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace kprof::collect {

/// Runs a job again and again on a thread of its own, which takes none of the program's signals.
class Ticker {
 public:
  /// `job` must not throw.
  Ticker(const char* thread_name, std::chrono::milliseconds pause, std::function<void()> job);
  /// Waits for the job, if it is running.
  ~Ticker();
  Ticker(const Ticker&) = delete;
  Ticker& operator=(const Ticker&) = delete;

 private:
  std::mutex mutex_;
  std::condition_variable wake_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace kprof::collect
