#include "collect/watchdog.hpp"

#include "text/strings.hpp"

namespace kprof::collect {

Watchdog::Watch::Watch(Watchdog& watchdog, const std::string& name) : watchdog_(watchdog) {
  const std::lock_guard lock(watchdog.mutex_);
  if (!watchdog.thread_.joinable() && !watchdog.stopped_)
    watchdog.thread_ = std::thread(&Watchdog::patrol, &watchdog);
  wait_ = watchdog.waits_.insert(watchdog.waits_.end(), {&name, Clock::now(), false});
}

Watchdog::Watch::~Watch() {
  const std::lock_guard lock(watchdog_.mutex_);
  watchdog_.waits_.erase(wait_);
}

void Watchdog::patrol() {
  std::unique_lock lock(mutex_);
  while (!stopping_.wait_for(lock, patience_ / 10, [&] { return stopped_; })) {
    for (Wait& wait : waits_) {
      if (wait.told || Clock::now() - wait.since < patience_) continue;
      wait.told = true;
      recorder_.diagnose(
          {"long_wait",
           text::quote(*wait.name) + " has waited over " +
               text::number(std::chrono::duration<double>(patience_).count()) +
               " s for the GPU to finish its context's work",
           "If that work is only slow, ignore this. A kernel that waits for the host, for another GPU or for "
           "a later "
           "kernel never finishes here: put all that must run together in one range, in ranges mode."});
    }
  }
}

void Watchdog::stop() {
  std::unique_lock lock(mutex_);
  stopped_ = true;
  std::thread thread = std::move(thread_);
  lock.unlock();
  stopping_.notify_all();
  if (thread.joinable()) thread.join();
}

}  // namespace kprof::collect
