#include "nvidia/tracing/activity_records.hpp"

#include <cupti_activity.h>

namespace kprof::nvidia {
namespace {

constexpr int first_version_with_clusters = 18;  // CUDA 11.8

template <class Source>
Activity start_activity(Kind kind, const Source& record, const char* name) {
  Activity activity;
  activity.kind = kind;
  activity.correlation = record.correlationId;
  activity.device = record.deviceId;
  activity.stream = record.streamId;
  activity.span = {static_cast<std::int64_t>(record.start), static_cast<std::int64_t>(record.end)};
  activity.graph = record.graphId;
  activity.node = record.graphNodeId;
  activity.name = name;
  return activity;
}

template <class Source>
Activity read_transfer(Kind kind, const Source& record, const char* name) {
  Activity activity = start_activity(kind, record, name);
  activity.bytes = record.bytes;
  return activity;
}

Activity read_kernel(const CUpti_ActivityKernel9& record, int version) {
  const auto dim3 = [](std::int32_t x, std::int32_t y, std::int32_t z) {
    return Dim3{static_cast<std::uint32_t>(x), static_cast<std::uint32_t>(y), static_cast<std::uint32_t>(z)};
  };
  Activity activity = start_activity(Kind::kernel, record, record.name);
  activity.grid = dim3(record.gridX, record.gridY, record.gridZ);
  activity.block = dim3(record.blockX, record.blockY, record.blockZ);
  if (version >= first_version_with_clusters)
    activity.cluster = {record.clusterX, record.clusterY, record.clusterZ};
  activity.registers_per_thread = record.registersPerThread;
  activity.static_shared_memory = record.staticSharedMemory;
  activity.dynamic_shared_memory = record.dynamicSharedMemory;
  activity.shared_memory_config_size = static_cast<int>(record.sharedMemoryExecuted);
  return activity;
}

// A CUDA array is device memory.
const char* copy_name(int kind) {
  switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA: return "memcpy HtoD";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH: return "memcpy DtoH";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOA:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOA: return "memcpy DtoD";
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH: return "memcpy HtoH";
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP: return "memcpy PtoP";
    default: return "memcpy";
  }
}

}  // namespace

// These are the record types of CUDA 12.6. Each release only adds fields at the end, so an older record is
// shorter: never copy one whole. tests/versions/record_layouts.cpp checks each field that is read here.
std::optional<Activity> read_activity(const void* record, int version) {
  switch (static_cast<const CUpti_Activity*>(record)->kind) {
    case CUPTI_ACTIVITY_KIND_KERNEL:
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
      return read_kernel(*static_cast<const CUpti_ActivityKernel9*>(record), version);
    case CUPTI_ACTIVITY_KIND_MEMCPY: {
      const auto& copy = *static_cast<const CUpti_ActivityMemcpy5*>(record);
      return read_transfer(Kind::copy, copy, copy_name(copy.copyKind));
    }
    case CUPTI_ACTIVITY_KIND_MEMCPY2: {
      const auto& copy = *static_cast<const CUpti_ActivityMemcpyPtoP4*>(record);
      return read_transfer(Kind::copy, copy, copy_name(copy.copyKind));
    }
    case CUPTI_ACTIVITY_KIND_MEMSET:
      return read_transfer(Kind::memset, *static_cast<const CUpti_ActivityMemset4*>(record), "memset");
    default: return std::nullopt;
  }
}

}  // namespace kprof::nvidia
