#pragma once

#include <unordered_map>

#include "base/mutex.hpp"
#include "collect/core/workload.hpp"

namespace kprof::collect {

/// Notes the work of the segment that is being counted on one GPU. Launching threads write to it at once.
class SegmentLog {
 public:
  void begin(const Context& context);
  Workload end();
  /// Ignores work on another context, and between segments.
  void note(const Work& work, bool succeeded, Recorder& recorder);

 private:
  bool is_clustered(const Work& work, Recorder& recorder) KPROF_REQUIRES(mutex_);

  base::Mutex mutex_{base::Rank::segment_log};
  const Context* context_ KPROF_GUARDED_BY(mutex_) = nullptr;
  Workload workload_ KPROF_GUARDED_BY(mutex_);
  std::unordered_map<const Kernel*, bool> compiled_for_clusters_ KPROF_GUARDED_BY(mutex_);
};

}  // namespace kprof::collect
