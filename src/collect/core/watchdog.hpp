#pragma once

#include <chrono>
#include <list>
#include <memory>
#include <string>

#include "base/mutex.hpp"
#include "base/periodic_thread.hpp"
#include "collect/core/recorder.hpp"

namespace kprof::collect {

/// Says who is waiting for the GPU, and why that can happen, when a wait grows long. Its thread starts with
/// the first wait.
class Watchdog {
  using Clock = std::chrono::steady_clock;
  struct Wait {
    const std::string* name;
    Clock::time_point since;
    bool told;
  };

 public:
  class Watch {
   public:
    Watch(Watchdog& watchdog, const std::string& name);
    ~Watch();
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;

   private:
    Watchdog& watchdog_;
    std::list<Wait>::iterator wait_;
  };

  explicit Watchdog(Recorder& recorder, std::chrono::milliseconds patience = std::chrono::seconds(10))
      : recorder_(recorder), patience_(patience) {}
  ~Watchdog() { stop(); }
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;

  void stop();

 private:
  void patrol();

  Recorder& recorder_;
  const std::chrono::milliseconds patience_;
  base::Mutex mutex_{base::Rank::watchdog};
  std::list<Wait> waits_ KPROF_GUARDED_BY(mutex_);
  std::unique_ptr<base::PeriodicThread> thread_ KPROF_GUARDED_BY(mutex_);
  bool stopped_ KPROF_GUARDED_BY(mutex_) = false;
};

}  // namespace kprof::collect
