#pragma once

#include <memory>
#include <vector>

#include "model/model.hpp"
#include "nvidia/tracing/activity.hpp"

namespace kprof::collect {

/// What the engine says of one node of a graph's launch.
struct NodeChoice {
  /// One entry of a range that was open when the node was captured.
  struct Range {
    std::uint64_t entry;  ///< Tells it from the other ranges of this launch.
    std::shared_ptr<const model::Subject> subject;
  };

  bool selected = false;
  std::shared_ptr<const Path> path;  ///< Never null.
  std::uint64_t path_hash = 0;
  std::vector<Range> ranges;  ///< Those that get a record, the outermost first.
};

/// Applies the session's filters to the nodes of one launch of a graph. CUPTI names a graph's kernels only in
/// their activity records, so the collector asks when it has those, once for each node and on one thread.
class NodeSelector {
 public:
  virtual ~NodeSelector() = default;
  /// `kernel` is null for a copy or a memset.
  virtual NodeChoice choose(const nvidia::Activity& node, const Kernel* kernel) = 0;
  /// Whether the graph's launch itself lies in the ranges that are asked for.
  [[nodiscard]] virtual bool selects_launch() const = 0;
};

}  // namespace kprof::collect
