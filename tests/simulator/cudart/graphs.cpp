// Building, instantiating, updating and launching graphs.
#include "cudart/entry.hpp"

namespace sim {
namespace {

CUDA_KERNEL_NODE_PARAMS driver_node(const cudaKernelNodeParams& node) {
  const Locked lock;
  return {nullptr,
          node.gridDim.x,
          node.gridDim.y,
          node.gridDim.z,
          node.blockDim.x,
          node.blockDim.y,
          node.blockDim.z,
          node.sharedMemBytes,
          node.kernelParams,
          node.extra,
          registered_kernel(node.func),
          nullptr};
}

}  // namespace

RUNTIME_API(cudaGraphCreate, v10000, kBinds, pGraph, flags) { return cuGraphCreate(p.pGraph, p.flags); }
RUNTIME_API(cudaGraphClone, v10000, kBinds, pGraphClone, originalGraph) {
  return cuGraphClone(p.pGraphClone, p.originalGraph);
}

RUNTIME_API(cudaGraphAddKernelNode, v10000, kBinds, pGraphNode, graph, pDependencies, numDependencies,
            pNodeParams) {
  const CUDA_KERNEL_NODE_PARAMS node = driver_node(*p.pNodeParams);
  return cuGraphAddKernelNode(p.pGraphNode, p.graph, p.pDependencies, p.numDependencies, &node);
}

RUNTIME_API(cudaGraphAddMemsetNode, v10000, kBinds, pGraphNode, graph, pDependencies, numDependencies,
            pMemsetParams) {
  const cudaMemsetParams& m = *p.pMemsetParams;
  const CUDA_MEMSET_NODE_PARAMS node{
      reinterpret_cast<CUdeviceptr>(m.dst), m.pitch, m.value, m.elementSize, m.width, m.height};
  return cuGraphAddMemsetNode(p.pGraphNode, p.graph, p.pDependencies, p.numDependencies, &node, nullptr);
}

RUNTIME_API(cudaGraphAddMemcpyNode1D, v11010, kBinds, pGraphNode, graph, pDependencies, numDependencies, dst,
            src, count, kind) {
  CUDA_MEMCPY3D node{};
  node.srcMemoryType = node.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
  node.srcDevice = reinterpret_cast<CUdeviceptr>(p.src);
  node.dstDevice = reinterpret_cast<CUdeviceptr>(p.dst);
  node.WidthInBytes = p.count;
  node.Height = node.Depth = 1;
  return cuGraphAddMemcpyNode(p.pGraphNode, p.graph, p.pDependencies, p.numDependencies, &node, nullptr);
}

RUNTIME_API(cudaGraphAddEmptyNode, v10000, kBinds, pGraphNode, graph, pDependencies, numDependencies) {
  return cuGraphAddEmptyNode(p.pGraphNode, p.graph, p.pDependencies, p.numDependencies);
}

RUNTIME_API(cudaGraphAddChildGraphNode, v10000, kBinds, pGraphNode, graph, pDependencies, numDependencies,
            childGraph) {
  return cuGraphAddChildGraphNode(p.pGraphNode, p.graph, p.pDependencies, p.numDependencies, p.childGraph);
}

RUNTIME_API(cudaGraphAddDependencies, v12030, kBinds, graph, from, to, edgeData, numDependencies) {
  return cuGraphAddDependencies(p.graph, p.from, p.to, reinterpret_cast<const CUgraphEdgeData*>(p.edgeData),
                                p.numDependencies);
}

RUNTIME_API(cudaGraphGetNodes, v10000, kBinds, graph, nodes, numNodes) {
  return cuGraphGetNodes(p.graph, p.nodes, p.numNodes);
}

RUNTIME_API(cudaGraphExecUpdate, v10020, kBinds, hGraphExec, hGraph, resultInfo) {
  return cuGraphExecUpdate(p.hGraphExec, p.hGraph,
                           reinterpret_cast<CUgraphExecUpdateResultInfo*>(p.resultInfo));
}

RUNTIME_API(cudaGraphExecKernelNodeSetParams, v10010, kBinds, hGraphExec, node, pNodeParams) {
  const CUDA_KERNEL_NODE_PARAMS node = driver_node(*p.pNodeParams);
  return cuGraphExecKernelNodeSetParams(p.hGraphExec, p.node, &node);
}

RUNTIME_TWINS(cudaGraphUpload, v10000, cudaGraphUpload_ptsz, v10000, kBinds, graphExec, stream) {
  return cuGraphUpload(p.graphExec, driver_stream(p.stream));
}

RUNTIME_API(cudaGraphInstantiate, v12000, kBinds, pGraphExec, graph, flags) {
  return cuGraphInstantiateWithFlags(p.pGraphExec, p.graph, p.flags);
}

RUNTIME_API(cudaGraphInstantiateWithFlags, v11040, kBinds, pGraphExec, graph, flags) {
  return cuGraphInstantiateWithFlags(p.pGraphExec, p.graph, p.flags);
}

RUNTIME_TWINS(cudaGraphLaunch, v10000, cudaGraphLaunch_ptsz, v10000, kBinds, graphExec, stream) {
  return cuGraphLaunch(p.graphExec, driver_stream(p.stream));
}

RUNTIME_API(cudaGraphDestroy, v10000, kBinds, graph) { return cuGraphDestroy(p.graph); }
RUNTIME_API(cudaGraphExecDestroy, v10000, kBinds, graphExec) { return cuGraphExecDestroy(p.graphExec); }

}  // namespace sim
