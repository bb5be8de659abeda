// The Checkpoint API: a full copy of one context's device and pinned memory.
#include <cuda.h>
#include <cupti_checkpoint.h>
#include <cupti_result.h>

#include <algorithm>
#include <map>
#include <vector>

#include "core/memory.hpp"
#include "core/vendor_entry.hpp"

namespace sim {
namespace {

using NV::Cupti::Checkpoint::CUpti_Checkpoint;

struct SavedAllocation {
  std::optional<uint8_t> fill;
  std::vector<uint8_t> bytes;
};

struct Snapshot {
  uint32_t context_uid = 0;
  std::map<uint64_t, SavedAllocation> by_serial;
};
using Snapshots = std::map<const void*, Snapshot>;

Context& context_of(const CUpti_Checkpoint* handle, const char* kind) {
  if (handle == nullptr || handle->structSize != CUpti_Checkpoint_STRUCT_SIZE)
    violation("structSize is wrong");
  Context* context = live_context(handle->ctx);
  if (context == nullptr) violation("there is no live context");
  if (context->open_captures > 0) violation("a stream capture is open");
  this_event().kind = kind;
  return *context;
}

// Whether managed memory is covered is not documented, so here it is not.
std::vector<Allocation*> covered_allocations(const Context& context) {
  std::vector<Allocation*> covered;
  for (auto& [base, allocation] : allocations()) {
    if (allocation.context == &context && allocation.kind != MemoryKind::managed)
      covered.push_back(&allocation);
  }
  return covered;
}

CUptiResult save(CUpti_Checkpoint* handle) {
  Context& context = context_of(handle, "save");
  auto& snapshots = immortal<Snapshots>();
  const bool saved_before = handle->pPriv != nullptr;
  if (saved_before && snapshots.count(handle->pPriv) == 0) violation("pPriv is not null");
  if (saved_before && handle->allowOverwrite == 0) return CUPTI_ERROR_INVALID_OPERATION;
  if (wait_for(context) != CUDA_SUCCESS) return CUPTI_ERROR_UNKNOWN;
  if (!saved_before) handle->pPriv = new char;
  Snapshot& snapshot = snapshots[handle->pPriv] = {context.uid, {}};
  for (const Allocation* allocation : covered_allocations(context)) {
    SavedAllocation& saved = snapshot.by_serial[allocation->serial];
    saved.fill = allocation->fill;
    if (!saved.fill) saved.bytes.assign(allocation->base, allocation->base + allocation->size);
  }
  return CUPTI_SUCCESS;
}

CUptiResult restore(const CUpti_Checkpoint* handle) {
  Context& context = context_of(handle, "restore");
  const auto found = immortal<Snapshots>().find(handle->pPriv);
  if (found == immortal<Snapshots>().end()) return CUPTI_ERROR_NOT_INITIALIZED;
  const Snapshot& snapshot = found->second;
  const std::vector<Allocation*> covered = covered_allocations(context);
  const auto was_saved = [&](const Allocation* a) { return snapshot.by_serial.count(a->serial) != 0; };
  if (snapshot.context_uid != context.uid || covered.size() != snapshot.by_serial.size() ||
      !std::all_of(covered.begin(), covered.end(), was_saved)) {
    violation("memory was allocated or freed since the save, so the restore may be partial");
  }
  if (wait_for(context) != CUDA_SUCCESS) return CUPTI_ERROR_UNKNOWN;
  for (Allocation* allocation : covered) {
    const SavedAllocation& saved = snapshot.by_serial.at(allocation->serial);
    allocation->fill = saved.fill;
    std::copy(saved.bytes.begin(), saved.bytes.end(), allocation->base);
  }
  return CUPTI_SUCCESS;
}

CUptiResult discard(CUpti_Checkpoint* handle) {
  if (handle == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  if (immortal<Snapshots>().erase(handle->pPriv) != 0) delete static_cast<char*>(handle->pPriv);
  handle->pPriv = nullptr;
  return CUPTI_SUCCESS;
}

}  // namespace
}  // namespace sim

namespace NV::Cupti::Checkpoint {

CUptiResult cuptiCheckpointSave(CUpti_Checkpoint* const handle) {
  SIM_ENTER(CUPTI_ERROR_OUT_OF_MEMORY);
  return sim::save(handle);
}

CUptiResult cuptiCheckpointRestore(CUpti_Checkpoint* const handle) {
  SIM_ENTER(CUPTI_ERROR_UNKNOWN);
  return sim::restore(handle);
}

CUptiResult cuptiCheckpointFree(CUpti_Checkpoint* const handle) {
  SIM_ENTER(CUPTI_ERROR_UNKNOWN);
  return sim::discard(handle);
}

}  // namespace NV::Cupti::Checkpoint
