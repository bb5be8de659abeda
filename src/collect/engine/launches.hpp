#pragma once

#include <unordered_map>

#include "collect/engine/graph_nodes.hpp"

namespace kprof::collect {

/// One kernel symbol, with what the filter says of its name.
struct KnownKernel {
  std::shared_ptr<const Kernel> names;
  std::uint64_t hash = 0;
  select::LaunchSelector::KernelState* state = nullptr;
};

/// Gives each launch, copy and memset its identity, decides whether it is selected, and hands it to the
/// collector from its entry to its exit. Meanwhile the call is inside its context's launch lock, unless the
/// collector holds the launch lock alone.
///
/// A kernel's name is read once and found by its handle from then on. A launch that its name rules out
/// allocates nothing and calls nothing. It takes a lock that another GPU's launches take only inside a
/// profiler window, or on a thread that has no range while other threads may have. Thread-safe.
class Launches {
 public:
  /// With `needs_range`, only work inside a selected range is selected. `graph_nodes` is null unless a
  /// graph's nodes are selected one by one.
  Launches(Recorder& recorder, Collectors& collectors, Scopes& scopes, select::LaunchSelector& selector,
           const KernelFilter& filter, bool needs_range, GraphNodes* graph_nodes);

  /// With `may_select` off, the call only goes through the launch lock.
  void begin(const nvidia::WorkCall& call, Thread& thread, ContextState& context, bool may_select);
  void end(InFlightCall& call, bool succeeded);
  /// The driver reuses the handles of unloaded kernels and destroyed streams.
  void forget_handles() { ++handles_epoch_; }
  [[nodiscard]] std::uint64_t count() const { return next_id_; }
  [[nodiscard]] bool needs_range() const { return needs_range_; }

 private:
  bool select(const nvidia::WorkCall& call, Thread& thread, ContextState& context);
  bool passes_filter(const nvidia::WorkCall& call, const KnownKernel* kernel, const Scope* scope,
                     const CollectorTraits& traits, const Work& work, int device);
  std::shared_ptr<NodeSelector> node_selector(const nvidia::WorkCall& call,
                                              const Scopes::Surroundings& around, std::uint64_t launch_id,
                                              int device);
  void tell_measurement(const Work& work, const Collector& collector, ContextState& context);
  std::optional<nvidia::KernelAttributes> attributes_of(void* function, ContextState& context);
  const KnownKernel& kernel_of(const nvidia::WorkCall& call, ContextState& context);
  const KnownKernel& learn_kernel(const std::string& symbol);
  std::uint32_t stream_id(const nvidia::WorkCall& call, ContextState& context);
  void refresh_handles(ContextState& context) const KPROF_REQUIRES(context.mutex);
  std::uint32_t count_occurrence(const nvidia::WorkCall& call, const Work& work, ContextState& context,
                                 bool selected);

  Recorder& recorder_;
  Collectors& collectors_;
  Scopes& scopes_;
  select::LaunchSelector& selector_;
  const bool has_filter_;
  const bool filters_nodes_;  // otherwise the filter takes or leaves a graph whole
  const bool needs_range_;
  GraphNodes* const graph_nodes_;
  const std::shared_ptr<const Path> no_path_ = std::make_shared<Path>();
  const Kernel no_kernel_{};
  const bool admits_no_path_ = selector_.admits(*no_path_);
  const bool filter_reads_stream_ = selector_.reads_stream();
  std::atomic<std::uint64_t> handles_epoch_{0};

  // Every launch writes to it, so it shares its cache line with nothing that they read.
  alignas(128) std::atomic<std::uint64_t> next_id_{0};

  alignas(128) base::Mutex mutex_;
  std::unordered_map<std::string, KnownKernel> by_symbol_ KPROF_GUARDED_BY(mutex_);
  base::RecentCounts occurrences_ KPROF_GUARDED_BY(mutex_);
};

}  // namespace kprof::collect
