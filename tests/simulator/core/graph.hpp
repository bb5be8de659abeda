// Graphs, and what CUPTI announces of their nodes. A graph's nodes run in the order in which they were added.
#pragma once

#include <cuda.h>

#include <deque>

#include "core/operation.hpp"

namespace sim {

struct Graph;

struct Node {
  CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
  Operation operation;     ///< For a kernel, a copy or a memset.
  Graph* child = nullptr;  ///< For a child graph: the node's own copy.
  uint64_t id = 0, original_id = 0;
};

/// A graph or an executable graph.
struct Graph {
  uint32_t id = 0;
  std::deque<Node> nodes;
};

Graph* create_graph();
/// Null if the handle is no live graph.
Graph* find_graph(const void* handle);
bool destroy_graph(const void* handle);

/// These let go of the lock while the subscriber hears of each node.
Node& add_node(Graph& graph, const Node& node);
Node& add_node(Graph& graph, const Operation& operation);
/// A child graph's copy has an id of its own, so its nodes' ids do not start with that of the outermost
/// graph.
Graph* clone_graph(const Graph& original);

}  // namespace sim
