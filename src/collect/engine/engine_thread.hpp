#pragma once

#include <memory>

#include "collect/engine/captured_graphs.hpp"
#include "collect/engine/host_calls.hpp"

namespace kprof::collect {

struct ContextState;

/// A thread's launch, copy or memset between its entry and its exit.
struct InFlightCall {
  ContextState* context = nullptr;  ///< Null when there is no such call.
  std::uint32_t correlation = 0;
  std::shared_ptr<Collector> collector;  ///< Null unless the work is selected.
  bool is_in_measurement = false;
  Work work;
};

/// What an engine keeps for each of the program's threads. Only that thread uses it.
struct Thread {
  ThreadId id = 0;
  /// The thread is in kprof's own code. Its CUDA calls are then not the program's, even if CUPTI calls back
  /// for them.
  bool in_kprof = false;
  bool in_measure = false;
  /// Session::measure is running its work to warm up, or to time it. Ranges on other GPUs are then only
  /// labels.
  bool in_uncounted_run = false;
  /// Session::measure is running its work with no context known. Nothing of that run is measured.
  bool muted = false;
  InFlightCall call;
  GraphChangeUnderWay graph_change;
  HostCall host_call;

  /// Saves a launch from looking these up under a lock.
  struct Cache {
    std::uint64_t engine = 0;
    std::shared_ptr<ThreadRanges> ranges;
    ContextState* context = nullptr;
  };
  /// Empty if the thread last used another engine.
  Cache& cache_for(std::uint64_t engine) {
    if (cache_.engine != engine) cache_ = {engine, nullptr, nullptr};
    return cache_;
  }

 private:
  Cache cache_;
};

}  // namespace kprof::collect
