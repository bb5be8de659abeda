#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>

namespace kprof::collect {

/// Counts profiled launches on one line of stderr, once a run grows long, if stderr is a terminal.
/// Thread-safe.
class Progress {
 public:
  Progress();
  void advance();
  /// Wipes the line, so that other output starts clean.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  const bool is_terminal_;
  std::mutex mutex_;
  Clock::time_point started_;
  Clock::time_point next_line_;
  std::uint64_t launches_ = 0;
  bool shown_ = false;
};

}  // namespace kprof::collect
