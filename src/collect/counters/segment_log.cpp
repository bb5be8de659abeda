#include "collect/counters/segment_log.hpp"

#include <utility>

#include "nvidia/trouble.hpp"

namespace kprof::collect {

void SegmentLog::begin(const Context& context) {
  const base::Lock lock(mutex_);
  context_ = &context;
}

Workload SegmentLog::end() {
  const base::Lock lock(mutex_);
  context_ = nullptr;
  return std::exchange(workload_, {});
}

bool SegmentLog::is_clustered(const Work& work, Recorder& recorder) {
  if (work.call.cluster.size() != 0) return true;
  // If the driver will not describe a kernel, it counts as clustered.
  // That only exempts it from the check of its warps.
  const auto [known, is_new] = compiled_for_clusters_.try_emplace(work.kernel.get(), true);
  try {
    if (is_new) {
      known->second =
          nvidia::kernel_attributes(work.call.function, work.context->device.index).required_cluster.size() !=
          0;
    }
  } catch (const nvidia::Trouble& trouble) {
    recorder.diagnose(trouble);
  }
  return known->second;
}

void SegmentLog::note(const Work& work, bool succeeded, Recorder& recorder) {
  const base::Lock lock(mutex_);
  if (work.context != context_) return;
  const bool clusters_matter =
      succeeded && work.kernel && expected_warps(work, true) != expected_warps(work, false);
  workload_.add(work, succeeded, expected_warps(work, clusters_matter && is_clustered(work, recorder)));
}

}  // namespace kprof::collect
