#include "collect/trace_ticker.hpp"

#include <pthread.h>

#include <csignal>

namespace kprof::collect {
namespace {

// A new thread inherits its creator's mask.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t blocked;
    sigfillset(&blocked);
    // Blocking these would only hide a crash from the program's handler.
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous_);
  }
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;

 private:
  sigset_t previous_{};
};

}  // namespace

Ticker::Ticker(const char* thread_name, std::chrono::milliseconds pause, std::function<void()> job) {
  const BlockedSignals blocked;
  thread_ = std::thread([this, thread_name, pause, run = std::move(job)] {
    pthread_setname_np(pthread_self(), thread_name);
    std::unique_lock lock(mutex_);
    while (!wake_.wait_for(lock, pause, [this] { return stopping_; })) {
      lock.unlock();
      run();
      lock.lock();
    }
  });
}

Ticker::~Ticker() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

}  // namespace kprof::collect
