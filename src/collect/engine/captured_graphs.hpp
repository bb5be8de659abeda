#pragma once

#include <unordered_map>

#include "collect/engine/open_ranges.hpp"
#include "nvidia/callbacks/graph_callbacks.hpp"

namespace kprof::collect {

/// The ranges that were open when a node was made, the outermost first.
using CapturedPath = std::shared_ptr<const std::vector<PathStep>>;
/// By the id that a node of one executable graph has in activity records.
using NodePaths = std::unordered_map<std::uint64_t, CapturedPath>;

/// The nodes that one thread's call to CUDA has made so far.
struct GraphChangeUnderWay {
  struct Node {
    std::uint64_t id;
    CapturedPath path;
    std::uint64_t order;  ///< The order of its original, or zero if it is no clone.
  };
  bool is_open = false;
  std::vector<Node> nodes;
};

/// Remembers in which ranges each node of each graph was made.
///
/// A node keeps its path through every copy: into a parent graph, into a clone, and into each instantiation.
/// An update gives an executable graph the paths of the new graph, node by node in the order in which they
/// were made. It makes no call to CUDA or CUPTI. Thread-safe.
class CapturedGraphs {
 public:
  void create(GraphChangeUnderWay& change, void* graph, std::uint64_t node, CapturedPath path);
  void clone(GraphChangeUnderWay& change, std::uint64_t node, std::uint64_t original);
  void finish(GraphChangeUnderWay& change, const nvidia::GraphChange& outcome);
  void destroy(void* handle);
  /// For when graphs may have changed unheard.
  void forget_all();

  /// They stay as they are, whatever becomes of the graph. Null if its instantiation was not heard.
  [[nodiscard]] std::shared_ptr<const NodePaths> paths_of(void* executable) const;

 private:
  struct Original {
    CapturedPath path;
    std::uint64_t order;  // rises with each node that is made
  };
  struct Executable {
    std::vector<std::uint64_t> nodes;  // in the order of their originals
    std::shared_ptr<const NodePaths> paths;
  };

  void add(void* graph, std::uint64_t node, CapturedPath path) KPROF_REQUIRES(mutex_);
  void update(Executable& executable, void* graph) KPROF_REQUIRES(mutex_);

  mutable base::Mutex mutex_;
  std::uint64_t last_order_ KPROF_GUARDED_BY(mutex_) = 0;
  std::unordered_map<std::uint64_t, Original> originals_ KPROF_GUARDED_BY(mutex_);
  std::unordered_map<void*, std::vector<std::uint64_t>> graphs_
      KPROF_GUARDED_BY(mutex_);  // with their children's nodes
  std::unordered_map<void*, Executable> executables_ KPROF_GUARDED_BY(mutex_);
};

}  // namespace kprof::collect
