// Compiled, never run. Every activity record since CUPTI 11.4 must have the fields that kprof reads at the
// same places, because src/nvidia/tracing/activity_records.cpp reads them all through the types of one
// release. tests/versions/run compiles this with each release's headers, and adds an instantiation for each
// record type.
#include <cupti_activity.h>

#include <cstddef>

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define FIELD(name, offset, size) \
  static_assert(offsetof(Record, name) == (offset) && sizeof(Record::name) == (size), #name " has moved")

template <class Record>
struct Kernel {
  FIELD(kind, 0, 4);
  FIELD(registersPerThread, 6, 2);
  FIELD(start, 16, 8);
  FIELD(end, 24, 8);
  FIELD(deviceId, 40, 4);
  FIELD(streamId, 48, 4);
  FIELD(gridX, 52, 4);
  FIELD(gridY, 56, 4);
  FIELD(gridZ, 60, 4);
  FIELD(blockX, 64, 4);
  FIELD(blockY, 68, 4);
  FIELD(blockZ, 72, 4);
  FIELD(staticSharedMemory, 76, 4);
  FIELD(dynamicSharedMemory, 80, 4);
  FIELD(correlationId, 92, 4);
  FIELD(name, 104, 8);
  FIELD(sharedMemoryExecuted, 140, 4);
  FIELD(graphNodeId, 144, 8);
  FIELD(graphId, 156, 4);
};

// From CUPTI 11.8 on.
template <class Record>
struct ClusteredKernel : Kernel<Record> {
  FIELD(clusterX, 176, 4);
  FIELD(clusterY, 180, 4);
  FIELD(clusterZ, 184, 4);
};

template <class Record>
struct Transfer {
  FIELD(kind, 0, 4);
  FIELD(bytes, 8, 8);
  FIELD(start, 16, 8);
  FIELD(end, 24, 8);
  FIELD(deviceId, 32, 4);
  FIELD(streamId, 40, 4);
};

template <class Record>
struct Copy : Transfer<Record> {
  FIELD(copyKind, 4, 1);
  FIELD(correlationId, 44, 4);
  FIELD(graphNodeId, 64, 8);
  FIELD(graphId, 72, 4);
};

template <class Record>
struct PeerCopy : Transfer<Record> {
  FIELD(copyKind, 4, 1);
  FIELD(correlationId, 60, 4);
  FIELD(graphNodeId, 72, 8);
  FIELD(graphId, 80, 4);
};

template <class Record>
struct Memset : Transfer<Record> {
  FIELD(correlationId, 44, 4);
  FIELD(graphNodeId, 64, 8);
  FIELD(graphId, 72, 4);
};

// The records of CUPTI 11.4, which every later release still declares.
template struct Kernel<CUpti_ActivityKernel6>;
template struct Copy<CUpti_ActivityMemcpy4>;
template struct PeerCopy<CUpti_ActivityMemcpyPtoP3>;
template struct Memset<CUpti_ActivityMemset3>;
