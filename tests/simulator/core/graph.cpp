#include "core/graph.hpp"

#include <memory>

#include "core/callbacks.hpp"
#include "core/machine.hpp"

namespace sim {
namespace {

using Graphs = std::map<const void*, std::unique_ptr<Graph>>;

void announce_node(CUpti_CallbackIdResource id, Graph& graph, Node& node, const Node* original) {
  CUpti_GraphData data{};
  data.graph = reinterpret_cast<CUgraph>(&graph);
  data.node = reinterpret_cast<CUgraphNode>(&node);
  data.originalNode = reinterpret_cast<CUgraphNode>(const_cast<Node*>(original));
  data.nodeType = node.type;
  notify_resource(id, nullptr, nullptr, &data);
}

}  // namespace

Graph* create_graph() {
  static uint32_t last_id = 0;
  auto graph = std::make_unique<Graph>(Graph{++last_id, {}});
  Graph* handle = graph.get();
  immortal<Graphs>()[handle] = std::move(graph);
  return handle;
}

Graph* find_graph(const void* handle) {
  const auto found = immortal<Graphs>().find(handle);
  return found != immortal<Graphs>().end() ? found->second.get() : nullptr;
}

bool destroy_graph(const void* handle) {
  const auto graph = immortal<Graphs>().extract(handle);
  if (!graph) return false;
  for (const Node& node : graph.mapped()->nodes) destroy_graph(node.child);
  return true;
}

Node& add_node(Graph& graph, const Node& node) {
  Node& added = graph.nodes.emplace_back(node);
  added.id = uint64_t{graph.id} << 32U | (graph.nodes.size() - 1);
  announce_node(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, graph, added, nullptr);
  return added;
}

Node& add_node(Graph& graph, const Operation& operation) {
  const bool is_kernel = operation.type == Operation::Type::kernel;
  const auto transfer =
      operation.type == Operation::Type::copy ? CU_GRAPH_NODE_TYPE_MEMCPY : CU_GRAPH_NODE_TYPE_MEMSET;
  return add_node(graph, Node{is_kernel ? CU_GRAPH_NODE_TYPE_KERNEL : transfer, operation});
}

Graph* clone_graph(const Graph& original) {
  Graph* clone = create_graph();
  for (const Node& node : original.nodes) {
    Node& copy = add_node(*clone, Node{node.type, node.operation, nullptr, 0, node.id});
    announce_node(CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, *clone, copy, &node);
    if (node.child != nullptr) copy.child = clone_graph(*node.child);
  }
  return clone;
}

}  // namespace sim
