#pragma once

#include <cuda.h>

// The leading arguments of the driver calls that kprof hears, as a callback's `functionParams` holds them. A
// call's _ptsz and WithFlags forms start alike. CUPTI's own declarations come only with cupti.h, which does
// not compile against another release's cuda.h; a test holds these against them.
namespace kprof::nvidia {

/// cuLaunchKernel and cuLaunchCooperativeKernel.
struct PlainLaunch {
  CUfunction f;
  unsigned gridDimX, gridDimY, gridDimZ;
  unsigned blockDimX, blockDimY, blockDimZ;
  unsigned sharedMemBytes;
  CUstream hStream;
};

struct ExtendedLaunch {
  const CUlaunchConfig* config;
  CUfunction f;
};

struct MultiDeviceLaunch {
  CUDA_LAUNCH_PARAMS* launchParamsList;
  unsigned numDevices;
};

struct GridLaunch {
  CUfunction f;
  int grid_width, grid_height;
};

struct AsyncGridLaunch {
  CUfunction f;
  int grid_width, grid_height;
  CUstream hStream;
};

struct GraphLaunch {
  CUgraphExec hGraph;
  CUstream hStream;
};

struct EndCapture {
  CUstream hStream;
  CUgraph* phGraph;
};

struct Instantiate {
  CUgraphExec* phGraphExec;
  CUgraph hGraph;
};

struct AddNode {
  CUgraphNode* phGraphNode;
  CUgraph hGraph;
};

struct CloneGraph {
  CUgraph* phGraphClone;
};

struct UpdateGraph {
  CUgraphExec hGraphExec;
  CUgraph hGraph;
};

struct EventRecord {
  CUevent hEvent;
  CUstream hStream;
};

struct StreamWait {
  CUstream hStream;
  CUevent hEvent;
};

}  // namespace kprof::nvidia
