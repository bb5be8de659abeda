#pragma once

#include "collect/core/node_selector.hpp"
#include "collect/engine/captured_graphs.hpp"
#include "collect/engine/scopes.hpp"

namespace kprof::collect {

/// Options::graph_nodes: gives each replayed node the ranges that it was captured in, below those of its
/// launch, and applies the filters to the nodes one by one. Thread-safe.
class GraphNodes {
 public:
  /// Asks the kernel filter about one node, which is in this scope. The kernel is null for a copy or a
  /// memset.
  using KernelTest =
      std::function<bool(const nvidia::Activity& node, const Kernel* kernel, const Scope* scope)>;

  /// Without `follows_captures`, no node is expected to have a path of its own.
  GraphNodes(Recorder& recorder, Scopes& scopes, bool follows_captures)
      : recorder_(recorder), scopes_(scopes), follows_captures_(follows_captures) {}

  CapturedGraphs& captured() { return captured_; }
  [[nodiscard]] bool follows_captures() const { return follows_captures_; }

  /// For a launch of `executable`. With `needs_range`, a node is selected only in a selected range, of the
  /// launch or of the capture. Null if for that reason no node could be.
  std::shared_ptr<NodeSelector> selector_for(void* executable, const Scopes::Surroundings& around,
                                             bool needs_range, KernelTest passes);

 private:
  class Replay;

  Recorder& recorder_;
  Scopes& scopes_;
  const bool follows_captures_;
  CapturedGraphs captured_;
  base::Mutex mutex_{base::Rank::graph_launch};
  ScopeCache joined_scopes_ KPROF_GUARDED_BY(mutex_);
};

/// How many of a captured path's first ranges the path of its launch has already: as its own first ranges, or
/// as its last. So a graph that is captured and launched in `decode` has no `decode/decode`.
std::size_t ranges_in_common(const Path& launch, const std::vector<PathStep>& captured);

}  // namespace kprof::collect
