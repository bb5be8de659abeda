#pragma once

#include <mutex>
#include <unordered_map>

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
  bool is_clustered(const Work& work, Recorder& recorder);

  std::mutex mutex_;
  const Context* context_ = nullptr;
  Workload workload_;
  std::unordered_map<const Kernel*, bool> compiled_for_clusters_;
};

}  // namespace kprof::collect
