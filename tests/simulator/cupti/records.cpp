// The contents of activity records.
#include <cstring>

#include "core/faults.hpp"
#include "cupti/tracer.hpp"

namespace sim {
namespace {

template <class Record>
void fill_common(Record& record, const Operation& operation, const Stream& stream) {
  record.start = operation.start_ns;
  record.end = operation.start_ns + operation.duration_ns;
  record.deviceId = static_cast<uint32_t>(stream.context->device->index);
  record.contextId = stream.context->uid;
  record.streamId = stream.id;
  record.correlationId = this_thread().correlation_id;
  record.graphId = operation.graph_id;
  record.graphNodeId = operation.node_id;
}

void fill_kernel(CUpti_ActivityKernel10& record, const Operation& kernel) {
  static int64_t last_grid_id = 0;
  record.name = kernel.symbol;
  record.gridId = ++last_grid_id;
  record.gridX = static_cast<int32_t>(kernel.grid[0]);
  record.gridY = static_cast<int32_t>(kernel.grid[1]);
  record.gridZ = static_cast<int32_t>(kernel.grid[2]);
  record.blockX = static_cast<int32_t>(kernel.block[0]);
  record.blockY = static_cast<int32_t>(kernel.block[1]);
  record.blockZ = static_cast<int32_t>(kernel.block[2]);
  record.clusterX = kernel.cluster[0];
  record.clusterY = kernel.cluster[1];
  record.clusterZ = kernel.cluster[2];
  record.registersPerThread = static_cast<uint16_t>(kernel.registers);
  record.staticSharedMemory = static_cast<int32_t>(kernel.static_shared);
  record.dynamicSharedMemory = static_cast<int32_t>(kernel.dynamic_shared);
  record.launchType = kernel.cooperative ? CUPTI_ACTIVITY_LAUNCH_TYPE_COOPERATIVE_SINGLE_DEVICE
                                         : CUPTI_ACTIVITY_LAUNCH_TYPE_REGULAR;
}

uint8_t memory_kind(bool on_device) {
  return on_device ? CUPTI_ACTIVITY_MEMORY_KIND_DEVICE : CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
}

uint8_t copy_kind(const Operation& copy) {
  if (copy.from_device)
    return copy.to_device ? CUPTI_ACTIVITY_MEMCPY_KIND_DTOD : CUPTI_ACTIVITY_MEMCPY_KIND_DTOH;
  return copy.to_device ? CUPTI_ACTIVITY_MEMCPY_KIND_HTOD : CUPTI_ACTIVITY_MEMCPY_KIND_HTOH;
}

}  // namespace

// An older release's record is the start of a newer one's. Those of 11.4 end before the channel.
size_t record_size(CUpti_ActivityKind kind) {
  const bool is_11 = has(Fault::cupti_11);
  switch (kind) {
    case CUPTI_ACTIVITY_KIND_KERNEL:
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
      if (is_11) return sizeof(CUpti_ActivityKernel6);
      return has(Fault::cupti_12) ? sizeof(CUpti_ActivityKernel9) : sizeof(CUpti_ActivityKernel10);
    case CUPTI_ACTIVITY_KIND_MEMCPY:
      return is_11 ? sizeof(CUpti_ActivityMemcpy4) : sizeof(CUpti_ActivityMemcpy6);
    case CUPTI_ACTIVITY_KIND_MEMSET:
      return is_11 ? sizeof(CUpti_ActivityMemset3) : sizeof(CUpti_ActivityMemset4);
    default: return 0;
  }
}

ActivityRecord make_record(const Operation& operation, const Stream& stream, CUpti_ActivityKind kind) {
  ActivityRecord record;
  std::memset(&record, 0, sizeof record);
  record.any.kind = kind;
  switch (operation.type) {
    case Operation::Type::kernel:
      fill_common(record.kernel, operation, stream);
      fill_kernel(record.kernel, operation);
      record.kernel.sharedMemoryExecuted = static_cast<uint32_t>(stream.context->device->gpu.shared_per_sm);
      break;
    case Operation::Type::copy:
      fill_common(record.copy, operation, stream);
      record.copy.bytes = operation.bytes;
      record.copy.copyCount = 1;
      record.copy.copyKind = copy_kind(operation);
      record.copy.srcKind = memory_kind(operation.from_device);
      record.copy.dstKind = memory_kind(operation.to_device);
      break;
    case Operation::Type::memset:
      fill_common(record.memset, operation, stream);
      record.memset.bytes = operation.bytes;
      record.memset.value = operation.pattern;
      record.memset.memoryKind = memory_kind(operation.to_device);
      break;
  }
  return record;
}

}  // namespace sim
