// Allocation, copies and memsets.
#include "core/memory.hpp"

#include "cuda/entry.hpp"

namespace sim {
namespace {

constexpr unsigned kAllocation = kNeedsContext | kAllocates;

// Device addresses are host addresses here.
void* pointer(CUdeviceptr address) { return reinterpret_cast<void*>(address); }

CUresult allocate_at(void** target, size_t size, MemoryKind kind) {
  if (target == nullptr || size == 0) return CUDA_ERROR_INVALID_VALUE;
  *target = allocate(*current_context(), size, kind);
  return *target != nullptr ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult allocate_at(CUdeviceptr* target, size_t size, MemoryKind kind) {
  if (target == nullptr) return CUDA_ERROR_INVALID_VALUE;
  void* base = nullptr;
  const CUresult result = allocate_at(&base, size, kind);
  *target = reinterpret_cast<CUdeviceptr>(base);
  return result;
}

CUresult wait_and_release(const void* base) {
  const CUresult result = synchronize(*current_context());
  if (result != CUDA_SUCCESS) return result;
  return base == nullptr || release(base) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

bool overruns(const Allocation* allocation, const void* address, size_t bytes) {
  return allocation != nullptr && bytes > static_cast<size_t>(allocation->base + allocation->size -
                                                              static_cast<const uint8_t*>(address));
}

bool on_device(const Allocation* allocation) {
  return allocation != nullptr && allocation->kind != MemoryKind::pinned;
}

CUresult copy_async(void* destination, const void* source, size_t bytes, CUstream stream) {
  if (bytes == 0) return CUDA_SUCCESS;
  const Allocation* to = find_allocation(destination);
  const Allocation* from = find_allocation(source);
  if (destination == nullptr || source == nullptr || overruns(to, destination, bytes) ||
      overruns(from, source, bytes)) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  Operation copy;
  copy.type = Operation::Type::copy;
  copy.destination = destination;
  copy.source = source;
  copy.bytes = bytes;
  copy.to_device = on_device(to);
  copy.from_device = on_device(from);
  return submit_to(stream, copy);
}

// A copy within the device returns before it is done.
CUresult copy_and_wait(void* destination, const void* source, size_t bytes) {
  const CUresult result = copy_async(destination, source, bytes, nullptr);
  const bool within_device = on_device(find_allocation(destination)) && on_device(find_allocation(source));
  return result != CUDA_SUCCESS || within_device ? result : wait_for(*stream_argument(nullptr));
}

CUresult fill(CUdeviceptr address, uint32_t pattern, size_t bytes, CUstream stream) {
  if (bytes == 0) return CUDA_SUCCESS;
  const Allocation* target = find_allocation(pointer(address));
  if (target == nullptr || overruns(target, pointer(address), bytes)) return CUDA_ERROR_INVALID_VALUE;
  Operation memset;
  memset.type = Operation::Type::memset;
  memset.destination = pointer(address);
  memset.pattern = pattern;
  memset.bytes = bytes;
  memset.to_device = on_device(target);
  return submit_to(stream, memset);
}

constexpr uint32_t kEveryByte = 0x01010101;

}  // namespace

DRIVER_API(cuMemAlloc_v2, kAllocation, dptr, bytesize) {
  return allocate_at(p.dptr, p.bytesize, MemoryKind::device);
}

DRIVER_TWINS(cuMemAllocAsync, cuMemAllocAsync_ptsz, kAllocation, dptr, bytesize, hStream) {
  return allocate_at(p.dptr, p.bytesize, MemoryKind::device);
}

DRIVER_API(cuMemAllocManaged, kAllocation, dptr, bytesize, flags) {
  return allocate_at(p.dptr, p.bytesize, MemoryKind::managed);
}

DRIVER_API(cuMemAllocHost_v2, kAllocation, pp, bytesize) {
  return allocate_at(p.pp, p.bytesize, MemoryKind::pinned);
}

DRIVER_API(cuMemHostAlloc, kAllocation, pp, bytesize, Flags) {
  return allocate_at(p.pp, p.bytesize, MemoryKind::pinned);
}

DRIVER_API(cuMemHostGetDevicePointer_v2, kNeedsContext, pdptr, p, Flags) {
  if (find_allocation(p.p) == nullptr) return CUDA_ERROR_INVALID_VALUE;
  return give(p.pdptr, reinterpret_cast<CUdeviceptr>(p.p));
}

DRIVER_API(cuMemFree_v2, kNeedsContext, dptr) { return wait_and_release(pointer(p.dptr)); }
DRIVER_API(cuMemFreeHost, kNeedsContext, p) { return wait_and_release(p.p); }

DRIVER_TWINS(cuMemFreeAsync, cuMemFreeAsync_ptsz, kNeedsContext, dptr, hStream) {
  return release(pointer(p.dptr)) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

DRIVER_API(cuMemGetInfo_v2, kNeedsContext, free, total) {
  const Device& device = *current_context()->device;
  give(p.free, free_memory(device));
  return give(p.total, device.gpu.memory_bytes);
}

DRIVER_TWINS(cuMemcpy, cuMemcpy_ptds, kNeedsContext, dst, src, ByteCount) {
  return copy_and_wait(pointer(p.dst), pointer(p.src), p.ByteCount);
}

DRIVER_TWINS(cuMemcpyHtoD_v2, cuMemcpyHtoD_v2_ptds, kNeedsContext, dstDevice, srcHost, ByteCount) {
  return copy_and_wait(pointer(p.dstDevice), p.srcHost, p.ByteCount);
}

DRIVER_TWINS(cuMemcpyDtoH_v2, cuMemcpyDtoH_v2_ptds, kNeedsContext, dstHost, srcDevice, ByteCount) {
  return copy_and_wait(p.dstHost, pointer(p.srcDevice), p.ByteCount);
}

DRIVER_TWINS(cuMemcpyDtoD_v2, cuMemcpyDtoD_v2_ptds, kNeedsContext, dstDevice, srcDevice, ByteCount) {
  return copy_and_wait(pointer(p.dstDevice), pointer(p.srcDevice), p.ByteCount);
}

DRIVER_TWINS(cuMemcpyAsync, cuMemcpyAsync_ptsz, kNeedsContext, dst, src, ByteCount, hStream) {
  return copy_async(pointer(p.dst), pointer(p.src), p.ByteCount, p.hStream);
}

DRIVER_TWINS(cuMemcpyHtoDAsync_v2, cuMemcpyHtoDAsync_v2_ptsz, kNeedsContext, dstDevice, srcHost, ByteCount,
             hStream) {
  return copy_async(pointer(p.dstDevice), p.srcHost, p.ByteCount, p.hStream);
}

DRIVER_TWINS(cuMemcpyDtoHAsync_v2, cuMemcpyDtoHAsync_v2_ptsz, kNeedsContext, dstHost, srcDevice, ByteCount,
             hStream) {
  return copy_async(p.dstHost, pointer(p.srcDevice), p.ByteCount, p.hStream);
}

DRIVER_TWINS(cuMemcpyDtoDAsync_v2, cuMemcpyDtoDAsync_v2_ptsz, kNeedsContext, dstDevice, srcDevice, ByteCount,
             hStream) {
  return copy_async(pointer(p.dstDevice), pointer(p.srcDevice), p.ByteCount, p.hStream);
}

DRIVER_TWINS(cuMemsetD8_v2, cuMemsetD8_v2_ptds, kNeedsContext, dstDevice, uc, N) {
  return fill(p.dstDevice, p.uc * kEveryByte, p.N, nullptr);
}

DRIVER_TWINS(cuMemsetD8Async, cuMemsetD8Async_ptsz, kNeedsContext, dstDevice, uc, N, hStream) {
  return fill(p.dstDevice, p.uc * kEveryByte, p.N, p.hStream);
}

DRIVER_TWINS(cuMemsetD32_v2, cuMemsetD32_v2_ptds, kNeedsContext, dstDevice, ui, N) {
  return fill(p.dstDevice, p.ui, p.N * sizeof p.ui, nullptr);
}

DRIVER_TWINS(cuMemsetD32Async, cuMemsetD32Async_ptsz, kNeedsContext, dstDevice, ui, N, hStream) {
  return fill(p.dstDevice, p.ui, p.N * sizeof p.ui, p.hStream);
}

}  // namespace sim
