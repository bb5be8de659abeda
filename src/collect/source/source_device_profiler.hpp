#pragma once

#include <map>

#include "collect/core/workload.hpp"
#include "collect/source/launch_profiler.hpp"

namespace kprof::collect {

/// `source` mode on one GPU. Each kernel and configuration gets one record for all its launches, when a
/// report is asked for or a context ends. Until then the journal has drafts of it. A range gets the totals of
/// its launches. Thread-safe.
class SourceDeviceProfiler {
 public:
  struct Options {
    std::shared_ptr<Cubins> cubins;
    bool counts_instructions = false;
    std::int64_t sample_interval = 0;  ///< As in PeriodPolicy.
  };
  static constexpr CollectorTraits traits = [] {
    CollectorTraits wanted;
    wanted.filters_launches = wanted.wants_stream_ids = wanted.reads_counters = true;
    wanted.sees_graph_nodes = wanted.finds_lines = true;
    return wanted;
  }();

  SourceDeviceProfiler(Services& services, const Options& options);

  void check(Context& /*context*/) {}
  void try_out(Context& context) { launches_.try_out(context, false); }
  /// The sampler goes now, since freeing its device memory later would spoil a checkpoint.
  void prepare_measurement(Context& /*context*/, bool /*may_enable_again*/) { release(nullptr); }
  void open(const std::shared_ptr<BoundRange>& range);
  void close(const BoundRange& range);
  void before(Work& work);
  void after(Work& work, bool succeeded);
  void interrupt() { launches_.interrupt(); }
  void flush();
  std::vector<Record::Data> unfinished() { return {}; }
  /// Turns CUPTI off for this context, or for any if that is null.
  void release(Context* context);

 private:
  /// A range's selected launches.
  struct Sum {
    Workload workload;
    SourceTotals totals;
  };

  void note_launch(const Work& work, bool succeeded, const SourceTotals& totals);
  Record::Data record_of(const KernelProfile& profile, const std::string& shortfall);
  void hand_over();

  Services& services_;
  const Facility facility_;
  LaunchProfiler launches_;
  base::Mutex mutex_{base::Rank::source_results};
  std::map<const BoundRange*, Sum> sums_ KPROF_GUARDED_BY(mutex_);
};

}  // namespace kprof::collect
