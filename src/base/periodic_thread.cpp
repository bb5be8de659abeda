#include "base/periodic_thread.hpp"

#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>

#include "base/blocked_signals.hpp"

namespace kprof::base {
namespace {

thread_local bool is_own_thread = false;

// Two counts that only grow, so that a reader can tell whether a thread came or went while it looked.
std::atomic<std::uint64_t> threads_started{0};
std::atomic<std::uint64_t> threads_ended{0};

// It opens no file, because that would take a descriptor that the program may be counting on. Without /proc
// the answer is no.
bool only_threads_are_left() {
  char first = 0;
  // This link goes when the main thread ends.
  if (readlink("/proc/self/exe", &first, 1) >= 0 || errno != ENOENT) return false;
  const std::uint64_t ended = threads_ended;
  const std::uint64_t started = threads_started;
  struct stat threads {};
  if (stat("/proc/self/task", &threads) != 0 || ended != threads_ended) return false;
  // The folder has two links, and one more for each thread. The main thread counts even after its end.
  return threads.st_nlink == 3 + started - ended;
}

// From a new thread, because the exit handler gives tasks to the periodic threads and then joins them.
void exit_if_program_has_ended() {
  static std::atomic<bool> exiting{false};
  if (!only_threads_are_left() || exiting.exchange(true)) return;
  try {
    std::thread([] { std::exit(0); }).detach();
  } catch (const std::exception&) {
    exiting = false;  // the next period tries again
  }
}

}  // namespace

bool PeriodicThread::runs_this_thread() { return is_own_thread; }

PeriodicThread::PeriodicThread(const char* thread_name, std::chrono::milliseconds period, Task job) {
  const BlockedSignals blocked;
  thread_ = std::thread([this, thread_name, period, job = std::move(job)] {
    pthread_setname_np(pthread_self(), thread_name);
    is_own_thread = true;
    ++threads_started;
    work(period, job);
    ++threads_ended;
  });
}

PeriodicThread::~PeriodicThread() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

void PeriodicThread::work(std::chrono::milliseconds period, const Task& job) {
  auto due = std::chrono::steady_clock::now() + period;
  std::unique_lock lock(mutex_);
  for (;;) {
    wake_.wait_until(lock, due, [this] { return stopping_ || !tasks_.empty(); });
    if (!tasks_.empty()) {
      Task task = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      task();
      task = nullptr;
      lock.lock();
      ++last_done_;
      task_done_.notify_all();
    } else if (stopping_) {
      return;
    } else {
      lock.unlock();
      due = std::chrono::steady_clock::now() + period;
      job();
      exit_if_program_has_ended();
      lock.lock();
    }
  }
}

bool PeriodicThread::run(Task task, std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  const std::uint64_t number = ++last_given_;
  wake_.notify_one();
  if (last_overdue_ > last_done_) return false;
  if (task_done_.wait_for(lock, patience, [&] { return last_done_ >= number; })) return true;
  last_overdue_ = number;
  return false;
}

}  // namespace kprof::base
