// Stream capture and graphs. A graph's nodes run in the order in which they were added.
#include <memory>

#include "cuda/launches.hpp"

namespace sim {
namespace {

/// Graphs and executable graphs alike.
using Graphs = std::map<const void*, std::unique_ptr<Graph>>;

Graph* create_graph(std::vector<Operation> nodes = {}) {
  static uint32_t last_id = 0;
  auto graph = std::make_unique<Graph>(Graph{++last_id, std::move(nodes)});
  Graph* handle = graph.get();
  immortal<Graphs>()[handle] = std::move(graph);
  return handle;
}

Graph* find_graph(const void* handle) {
  const auto found = immortal<Graphs>().find(handle);
  return found != immortal<Graphs>().end() ? found->second.get() : nullptr;
}

CUresult destroy_graph(const void* handle) {
  return immortal<Graphs>().erase(handle) != 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult begin_capture(CUstream handle, Graph* into) {
  Stream* stream = stream_argument(handle);
  if (stream == nullptr) return CUDA_ERROR_INVALID_HANDLE;
  if (stream->is_legacy()) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  if (stream->capture != nullptr) return CUDA_ERROR_ILLEGAL_STATE;
  // Events keep pointing at a capture after its end.
  stream->capture = &immortal<std::deque<Capture>>().emplace_back();
  *stream->capture = {stream, into != nullptr ? into : create_graph(), false};
  ++stream->context->open_captures;
  return CUDA_SUCCESS;
}

}  // namespace

DRIVER_TWINS(cuStreamBeginCapture, cuStreamBeginCapture_ptsz, kNeedsContext, hStream) {
  return begin_capture(p.hStream, nullptr);
}

DRIVER_TWINS(cuStreamBeginCapture_v2, cuStreamBeginCapture_v2_ptsz, kNeedsContext, hStream, mode) {
  return begin_capture(p.hStream, nullptr);
}

DRIVER_TWINS(cuStreamBeginCaptureToGraph, cuStreamBeginCaptureToGraph_ptsz, kNeedsContext, hStream, hGraph,
             dependencies, dependencyData, numDependencies, mode) {
  Graph* graph = find_graph(p.hGraph);
  return graph != nullptr ? begin_capture(p.hStream, graph) : CUDA_ERROR_INVALID_VALUE;
}

DRIVER_TWINS(cuStreamEndCapture, cuStreamEndCapture_ptsz, kNeedsContext, hStream, phGraph) {
  const Stream* origin = stream_argument(p.hStream);
  if (origin == nullptr) return CUDA_ERROR_INVALID_HANDLE;
  Capture* capture = origin->capture;
  if (capture == nullptr) return CUDA_ERROR_ILLEGAL_STATE;
  if (capture->origin != origin) return CUDA_ERROR_STREAM_CAPTURE_UNMATCHED;
  for (Stream* stream : origin->context->streams) {
    if (stream->capture == capture) stream->capture = nullptr;
  }
  capture->origin = nullptr;
  --origin->context->open_captures;
  give_handle(p.phGraph, capture->invalidated ? nullptr : capture->graph);
  return capture->invalidated ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
}

DRIVER_TWINS(cuStreamIsCapturing, cuStreamIsCapturing_ptsz, kNeedsContext, hStream, captureStatus) {
  const Stream* stream = stream_argument(p.hStream);
  if (stream == nullptr) return CUDA_ERROR_INVALID_HANDLE;
  for (const Stream* other : stream->context->streams) {
    if (stream->is_legacy() && other->blocking && other->capture != nullptr)
      return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
  }
  if (stream->capture == nullptr) return give(p.captureStatus, CU_STREAM_CAPTURE_STATUS_NONE);
  return give(p.captureStatus, stream->capture->invalidated ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                                            : CU_STREAM_CAPTURE_STATUS_ACTIVE);
}

DRIVER_API(cuGraphCreate, kNeedsInit | kAllocates, phGraph, flags) {
  return give_handle(p.phGraph, create_graph());
}

DRIVER_API(cuGraphAddKernelNode_v2, kNeedsContext, phGraphNode, hGraph, dependencies, numDependencies,
           nodeParams) {
  Graph* graph = find_graph(p.hGraph);
  if (graph == nullptr || p.nodeParams == nullptr) return CUDA_ERROR_INVALID_VALUE;
  const CUDA_KERNEL_NODE_PARAMS& node = *p.nodeParams;
  const void* function = node.func != nullptr ? static_cast<const void*>(node.func) : node.kern;
  Operation kernel;
  const CUresult result = prepare_launch({function,
                                          {node.gridDimX, node.gridDimY, node.gridDimZ},
                                          {node.blockDimX, node.blockDimY, node.blockDimZ},
                                          node.sharedMemBytes},
                                         *current_context(), kernel);
  return result == CUDA_SUCCESS ? give_handle(p.phGraphNode, &graph->nodes.emplace_back(kernel)) : result;
}

DRIVER_API(cuGraphInstantiateWithFlags, kNeedsContext | kAllocates, phGraphExec, hGraph, flags) {
  const Graph* graph = find_graph(p.hGraph);
  return graph != nullptr ? give_handle(p.phGraphExec, create_graph(graph->nodes)) : CUDA_ERROR_INVALID_VALUE;
}

DRIVER_TWINS(cuGraphLaunch, cuGraphLaunch_ptsz, kNeedsContext, hGraph, hStream) {
  const Graph* graph = find_graph(p.hGraph);
  if (graph == nullptr) return CUDA_ERROR_INVALID_VALUE;
  uint32_t index = 0;
  for (Operation node : graph->nodes) {
    node.graph_id = graph->id;
    node.node_index = index++;
    const CUresult result = submit_to(p.hStream, node);
    if (result != CUDA_SUCCESS) return result;
  }
  return CUDA_SUCCESS;
}

DRIVER_API(cuGraphDestroy, kNeedsInit, hGraph) { return destroy_graph(p.hGraph); }
DRIVER_API(cuGraphExecDestroy, kNeedsInit, hGraphExec) { return destroy_graph(p.hGraphExec); }

}  // namespace sim
