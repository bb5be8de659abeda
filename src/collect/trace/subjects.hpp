#pragma once

#include <string>
#include <unordered_map>

#include "collect/core/collector.hpp"
#include "nvidia/tracing/activity.hpp"

namespace kprof::collect {

/// Names traced work. Like launches share one subject and one list of findings.
class TraceSubjects {
 public:
  struct Shared {
    std::shared_ptr<const model::Subject> subject;
    std::shared_ptr<const std::vector<Finding>> findings;
  };

  /// One pointer per symbol, whether it came from a launch or from a graph's node. `symbol` may be null.
  std::shared_ptr<const Kernel> kernel(const char* symbol);
  std::shared_ptr<const Kernel> kernel(const std::shared_ptr<const Kernel>& launched);

  /// `kernel` is a result of the functions above, or null for a copy or memset. The result lasts until the
  /// next call.
  const Shared& traced(const Work& work, const nvidia::Activity& activity,
                       const std::shared_ptr<const Kernel>& kernel);
  /// From the call alone: for a graph as a whole, and for work that left no activity record.
  const Shared& called(const Work& work);

  std::uint32_t next_node_occurrence(const Work& graph, const nvidia::Activity& node, const Kernel* kernel);

 private:
  const Shared& keep(std::uint64_t key, Shared shared);

  std::unordered_map<std::string_view, std::shared_ptr<const Kernel>> by_symbol_;
  // The key is held so that its address is not used again.
  std::unordered_map<std::shared_ptr<const Kernel>, std::shared_ptr<const Kernel>> by_launched_;
  std::unordered_map<std::uint64_t, Shared> shared_;
  std::unordered_map<std::uint64_t, std::uint32_t> nodes_seen_;
  std::uint32_t highest_node_count_ = 0;
  std::uint32_t forgotten_node_count_ = 0;  // the highest when nodes_seen_ was last cleared
};

}  // namespace kprof::collect
