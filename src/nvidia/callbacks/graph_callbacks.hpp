#pragma once

#include <cstdint>
#include <vector>

#include "nvidia/callbacks/callbacks.hpp"

// The callbacks that say how graphs are built. They are heard only for Options::graph_nodes.
namespace kprof::nvidia {

/// What a call that makes or copies nodes has done with them.
struct GraphChange {
  enum class Kind : std::uint8_t {
    failed,
    extended,      ///< The nodes are now part of `graph`, or of a child graph inside it.
    instantiated,  ///< The nodes are those of `executable`.
    updated,       ///< `executable` keeps its nodes, which now stand for those of `graph`.
  };
  Kind kind = Kind::failed;
  void* graph = nullptr;
  void* executable = nullptr;
};

/// Hears of graphs on the thread that builds them. It must not throw, and must not call CUDA.
class GraphListener {
 public:
  virtual void change_begins() noexcept = 0;
  virtual void change_ends(const GraphChange& change) noexcept = 0;
  /// A kernel, copy or memset node. Outside a change, a capture or an add-node call has put it in `graph`.
  virtual void node_created(void* graph, void* node) noexcept = 0;
  /// It follows the `node_created` of the same node.
  virtual void node_cloned(void* node, void* original) noexcept = 0;
  /// A graph or an executable graph.
  virtual void destroyed(void* handle) noexcept = 0;

  virtual ~GraphListener() = default;
};

std::vector<CallbackId> graph_callbacks();
/// Returns true if the callback is about a node, and so of no use to another listener.
bool dispatch_graph_callback(GraphListener& listener, int domain, std::uint32_t id,
                             const void* data) noexcept;

/// What Activity::node holds for this CUgraphNode. Throws Trouble.
std::uint64_t node_id(void* node);

}  // namespace kprof::nvidia
