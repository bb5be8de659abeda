#include "nvidia/callbacks/graph_callbacks.hpp"

#include <cuda.h>
#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <cupti_driver_cbid.h>

#include "nvidia/call.hpp"
#include "nvidia/callbacks/argument_layouts.hpp"
#include "nvidia/callbacks/launch_arguments.hpp"

namespace kprof::nvidia {
namespace {

// Each of these reads the arguments of a call that has succeeded.
using ChangeReader = GraphChange (*)(const void* arguments);

GraphChange read_added_child(const void* arguments) {
  return {GraphChange::Kind::extended, static_cast<const AddNode*>(arguments)->hGraph, nullptr};
}

GraphChange read_clone(const void* arguments) {
  return {GraphChange::Kind::extended, *static_cast<const CloneGraph*>(arguments)->phGraphClone, nullptr};
}

GraphChange read_instantiation(const void* arguments) {
  const Instantiation made = instantiation(arguments);
  return {GraphChange::Kind::instantiated, made.graph, made.executable};
}

GraphChange read_update(const void* arguments) {
  const auto* update = static_cast<const UpdateGraph*>(arguments);
  return {GraphChange::Kind::updated, update->hGraph, update->hGraphExec};
}

// Null for a call that copies no nodes.
ChangeReader reader_for(std::uint32_t id) {
  switch (id) {
    case CUPTI_DRIVER_TRACE_CBID_cuGraphAddChildGraphNode:
    case CUPTI_DRIVER_TRACE_CBID_cuGraphAddNode:
    case CUPTI_DRIVER_TRACE_CBID_cuGraphAddNode_v2: return read_added_child;
    case CUPTI_DRIVER_TRACE_CBID_cuGraphClone: return read_clone;
    case CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiate:
    case CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiate_v2:
    case CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags:
    case CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithParams:
    case CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithParams_ptsz: return read_instantiation;
    case CUPTI_DRIVER_TRACE_CBID_cuGraphExecUpdate:
    case CUPTI_DRIVER_TRACE_CBID_cuGraphExecUpdate_v2: return read_update;
    default: return nullptr;
  }
}

void hear_graph_call(GraphListener& listener, std::uint32_t id, const CUpti_CallbackData& call) {
  const bool is_entry = call.callbackSite == CUPTI_API_ENTER;
  if (is_entry &&
      (id == CUPTI_DRIVER_TRACE_CBID_cuGraphDestroy || id == CUPTI_DRIVER_TRACE_CBID_cuGraphExecDestroy))
    return listener.destroyed(destroyed_graph(call.functionParams));
  const ChangeReader read = reader_for(id);
  if (read == nullptr) return;
  if (is_entry) return listener.change_begins();
  const auto* result = static_cast<const CUresult*>(call.functionReturnValue);
  listener.change_ends(result != nullptr && *result == CUDA_SUCCESS ? read(call.functionParams)
                                                                    : GraphChange{});
}

bool does_work(CUgraphNodeType type) {
  return type == CU_GRAPH_NODE_TYPE_KERNEL || type == CU_GRAPH_NODE_TYPE_MEMCPY ||
         type == CU_GRAPH_NODE_TYPE_MEMSET;
}

}  // namespace

// `wanted_callbacks` has the other calls that `reader_for` knows.
std::vector<CallbackId> graph_callbacks() {
  return {{CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, false},
          {CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, false},
          {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuGraphClone, false},
          {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuGraphExecUpdate, false},
          {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuGraphExecUpdate_v2, false}};
}

bool dispatch_graph_callback(GraphListener& listener, int domain, std::uint32_t id,
                             const void* data) noexcept {
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API)
    hear_graph_call(listener, id, *static_cast<const CUpti_CallbackData*>(data));
  const bool is_clone = id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED;
  if (domain != CUPTI_CB_DOMAIN_RESOURCE || (!is_clone && id != CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED))
    return false;
  const auto* graph =
      static_cast<const CUpti_GraphData*>(static_cast<const CUpti_ResourceData*>(data)->resourceDescriptor);
  if (graph == nullptr || graph->node == nullptr) return true;
  if (is_clone && graph->originalNode != nullptr) listener.node_cloned(graph->node, graph->originalNode);
  if (!is_clone && does_work(graph->nodeType)) listener.node_created(graph->graph, graph->node);
  return true;
}

std::uint64_t node_id(void* node) {
  std::uint64_t id = 0;
  KPROF_CUPTI(cuptiGetGraphNodeId)(static_cast<CUgraphNode>(node), &id);
  return id;
}

}  // namespace kprof::nvidia
