// Building, instantiating, updating and launching graphs.
#include <algorithm>

#include "core/memory.hpp"
#include "cuda/launches.hpp"

namespace sim {
namespace {

CUresult prepare_kernel_node(const CUDA_KERNEL_NODE_PARAMS* node, Operation& kernel) {
  if (node == nullptr) return CUDA_ERROR_INVALID_VALUE;
  const void* function = node->func != nullptr ? static_cast<const void*>(node->func) : node->kern;
  return prepare_launch({function,
                         {node->gridDimX, node->gridDimY, node->gridDimZ},
                         {node->blockDimX, node->blockDimY, node->blockDimZ},
                         node->sharedMemBytes},
                        *current_context(), kernel);
}

template <class Params, class Content>
CUresult add_to_graph(const Params& p, const Content& content) {
  Graph* graph = find_graph(p.hGraph);
  return graph != nullptr ? give_handle(p.phGraphNode, &add_node(*graph, content)) : CUDA_ERROR_INVALID_VALUE;
}

bool is_device_memory(const void* address) {
  const Allocation* allocation = find_allocation(address);
  return allocation != nullptr && allocation->kind != MemoryKind::pinned;
}

// The address that one side of a copy of one row names.
void* address_of(CUmemorytype type, const void* host, CUdeviceptr device) {
  return type == CU_MEMORYTYPE_HOST ? const_cast<void*>(host) : reinterpret_cast<void*>(device);
}

bool has_shape_of(const Graph& one, const Graph& other) {
  return std::equal(one.nodes.begin(), one.nodes.end(), other.nodes.begin(), other.nodes.end(),
                    [](const Node& a, const Node& b) {
                      return a.type == b.type && (a.child == nullptr || has_shape_of(*a.child, *b.child));
                    });
}

// The executable graph's nodes keep their ids, and CUPTI does not say which node each has taken after.
void take_operations(Graph& executable, const Graph& source) {
  for (size_t i = 0; i < source.nodes.size(); ++i) {
    Node& node = executable.nodes[i];
    node.operation = source.nodes[i].operation;
    if (node.child != nullptr) take_operations(*node.child, *source.nodes[i].child);
  }
}

void list_operations(const Graph& graph, std::vector<Operation>& operations) {
  for (const Node& node : graph.nodes) {
    if (node.child != nullptr) list_operations(*node.child, operations);
    if (node.child != nullptr || node.type == CU_GRAPH_NODE_TYPE_EMPTY) continue;
    Operation& operation = operations.emplace_back(node.operation);
    operation.graph_id = graph.id;
    operation.node_id = node.id;
  }
}

}  // namespace

DRIVER_API(cuGraphCreate, kNeedsInit | kAllocates, phGraph, flags) {
  return give_handle(p.phGraph, create_graph());
}

DRIVER_API(cuGraphClone, kNeedsInit | kAllocates, phGraphClone, originalGraph) {
  const Graph* graph = find_graph(p.originalGraph);
  return graph != nullptr ? give_handle(p.phGraphClone, clone_graph(*graph)) : CUDA_ERROR_INVALID_VALUE;
}

DRIVER_API(cuGraphAddKernelNode_v2, kNeedsContext, phGraphNode, hGraph, dependencies, numDependencies,
           nodeParams) {
  Operation kernel;
  const CUresult result = prepare_kernel_node(p.nodeParams, kernel);
  return result == CUDA_SUCCESS ? add_to_graph(p, kernel) : result;
}

DRIVER_API(cuGraphAddMemsetNode, kNeedsContext, phGraphNode, hGraph, dependencies, numDependencies,
           memsetParams, ctx) {
  const CUDA_MEMSET_NODE_PARAMS* node = p.memsetParams;
  if (node == nullptr || node->height != 1 || !is_device_memory(reinterpret_cast<void*>(node->dst)))
    return CUDA_ERROR_INVALID_VALUE;
  Operation memset;
  memset.type = Operation::Type::memset;
  memset.destination = reinterpret_cast<void*>(node->dst);
  memset.pattern = node->value * (node->elementSize == 1   ? 0x01010101U
                                  : node->elementSize == 2 ? 0x00010001U
                                                           : 1U);
  memset.bytes = node->width * node->elementSize;
  memset.to_device = true;
  return add_to_graph(p, memset);
}

DRIVER_API(cuGraphAddMemcpyNode, kNeedsContext, phGraphNode, hGraph, dependencies, numDependencies,
           copyParams, ctx) {
  const CUDA_MEMCPY3D* node = p.copyParams;
  if (node == nullptr || node->Height != 1 || node->Depth != 1) return CUDA_ERROR_INVALID_VALUE;
  Operation copy;
  copy.type = Operation::Type::copy;
  copy.destination = address_of(node->dstMemoryType, node->dstHost, node->dstDevice);
  copy.source = address_of(node->srcMemoryType, node->srcHost, node->srcDevice);
  copy.bytes = node->WidthInBytes;
  copy.to_device = is_device_memory(copy.destination);
  copy.from_device = is_device_memory(copy.source);
  return add_to_graph(p, copy);
}

DRIVER_API(cuGraphAddEmptyNode, kNeedsInit, phGraphNode, hGraph, dependencies, numDependencies) {
  return add_to_graph(p, Node{});
}

DRIVER_API(cuGraphAddChildGraphNode, kNeedsInit, phGraphNode, hGraph, dependencies, numDependencies,
           childGraph) {
  const Graph* child = find_graph(p.childGraph);
  if (child == nullptr) return CUDA_ERROR_INVALID_VALUE;
  return add_to_graph(p, Node{CU_GRAPH_NODE_TYPE_GRAPH, {}, clone_graph(*child)});
}

DRIVER_API(cuGraphAddDependencies_v2, kNeedsInit, hGraph, from, to, edgeData, numDependencies) {
  return find_graph(p.hGraph) != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

DRIVER_API(cuGraphGetNodes, kNeedsInit, hGraph, nodes, numNodes) {
  Graph* graph = find_graph(p.hGraph);
  if (graph == nullptr || p.numNodes == nullptr) return CUDA_ERROR_INVALID_VALUE;
  *p.numNodes = p.nodes != nullptr ? std::min(*p.numNodes, graph->nodes.size()) : graph->nodes.size();
  for (size_t i = 0; p.nodes != nullptr && i < *p.numNodes; ++i) give_handle(&p.nodes[i], &graph->nodes[i]);
  return CUDA_SUCCESS;
}

DRIVER_API(cuGraphInstantiateWithFlags, kNeedsContext | kAllocates, phGraphExec, hGraph, flags) {
  const Graph* graph = find_graph(p.hGraph);
  return graph != nullptr ? give_handle(p.phGraphExec, clone_graph(*graph)) : CUDA_ERROR_INVALID_VALUE;
}

DRIVER_API(cuGraphExecUpdate_v2, kNeedsContext, hGraphExec, hGraph, resultInfo) {
  Graph* executable = find_graph(p.hGraphExec);
  const Graph* source = find_graph(p.hGraph);
  if (executable == nullptr || source == nullptr || p.resultInfo == nullptr) return CUDA_ERROR_INVALID_VALUE;
  const bool fits = has_shape_of(*executable, *source);
  *p.resultInfo = {fits ? CU_GRAPH_EXEC_UPDATE_SUCCESS : CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, nullptr,
                   nullptr};
  if (!fits) return CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
  take_operations(*executable, *source);
  return CUDA_SUCCESS;
}

DRIVER_API(cuGraphExecKernelNodeSetParams_v2, kNeedsContext, hGraphExec, hNode, nodeParams) {
  Graph* executable = find_graph(p.hGraphExec);
  if (executable == nullptr || p.hNode == nullptr) return CUDA_ERROR_INVALID_VALUE;
  for (Node& node : executable->nodes) {
    if (node.original_id == reinterpret_cast<const Node*>(p.hNode)->id &&
        node.type == CU_GRAPH_NODE_TYPE_KERNEL)
      return prepare_kernel_node(p.nodeParams, node.operation);
  }
  return CUDA_ERROR_INVALID_VALUE;
}

DRIVER_TWINS(cuGraphUpload, cuGraphUpload_ptsz, kNeedsContext, hGraph, hStream) {
  return find_graph(p.hGraph) != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

DRIVER_TWINS(cuGraphLaunch, cuGraphLaunch_ptsz, kNeedsContext, hGraph, hStream) {
  const Graph* graph = find_graph(p.hGraph);
  if (graph == nullptr) return CUDA_ERROR_INVALID_VALUE;
  std::vector<Operation> operations;
  list_operations(*graph, operations);
  for (const Operation& operation : operations) {
    const CUresult result = submit_to(p.hStream, operation);
    if (result != CUDA_SUCCESS) return result;
  }
  return CUDA_SUCCESS;
}

DRIVER_API(cuGraphDestroy, kNeedsInit, hGraph) {
  return destroy_graph(p.hGraph) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

DRIVER_API(cuGraphExecDestroy, kNeedsInit, hGraphExec) {
  return destroy_graph(p.hGraphExec) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

}  // namespace sim
