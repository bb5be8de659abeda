#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace kprof::base {

/// A thread of kprof's own. It runs a job once in each period, and other threads' tasks in between.
///
/// The thread takes none of the program's signals, and its CUDA calls are not taken for the program's. Nor
/// does it keep the process alive: once the program's last thread has ended, it has `exit(0)` called, as the
/// C library would have done without kprof. Neither the job nor a task may throw.
class PeriodicThread {
 public:
  using Task = std::function<void()>;

  PeriodicThread(const char* thread_name, std::chrono::milliseconds period, Task job);
  /// Waits for the job if it is running, and for every task.
  ~PeriodicThread();
  PeriodicThread(const PeriodicThread&) = delete;
  PeriodicThread& operator=(const PeriodicThread&) = delete;

  /// Runs `task` on the thread, after any earlier ones, and waits for it. Returns false if that takes longer
  /// than `patience`, or at once if an earlier task is overdue already. The task then still runs later, so it
  /// must not refer to the caller's variables.
  bool run(Task task, std::chrono::milliseconds patience);

  /// Whether the calling thread is one of these.
  static bool runs_this_thread();

 private:
  void work(std::chrono::milliseconds period, const Task& job);

  std::mutex mutex_;
  std::condition_variable wake_;
  std::condition_variable task_done_;
  std::deque<Task> tasks_;
  // Tasks are numbered from 1, and end in that order.
  std::uint64_t last_given_ = 0;
  std::uint64_t last_done_ = 0;
  std::uint64_t last_overdue_ = 0;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace kprof::base
