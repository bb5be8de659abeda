#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "collect/collector.hpp"

namespace kprof::collect {

/// A collector that reads counters through the Range Profiler.
class CounterCollector : public Collector {
 public:
  /// Resolves the metrics on this context's chip. Throws Error for a mistake in them, and nvidia::Trouble.
  virtual void check(Context& context) = 0;
  /// Also takes the GPU's counters, which is the only way to learn whether they can be had.
  virtual void probe(Context& context) = 0;
};

/// A collector's state for each GPU, made on first use and kept for good. Thread-safe.
template <class Lane>
class PerDevice {
 public:
  template <class... Arguments>
  Lane& at(const Context& context, Arguments&... arguments) {
    const std::lock_guard lock(mutex_);
    return lanes_.try_emplace(context.device.index, arguments...).first->second;
  }

  std::vector<Lane*> all() {
    const std::lock_guard lock(mutex_);
    std::vector<Lane*> lanes;
    for (auto& entry : lanes_) lanes.push_back(&entry.second);
    return lanes;
  }

 private:
  std::mutex mutex_;
  std::map<int, Lane> lanes_;
};

}  // namespace kprof::collect
