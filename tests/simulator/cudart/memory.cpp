// Allocation, copies and memsets.
#include "cudart/entry.hpp"

// The header declares them only in place of the plain forms.
extern "C" decltype(cuMemcpy) cuMemcpy_ptds;
extern "C" decltype(cuMemsetD8) cuMemsetD8_v2_ptds;

namespace sim {
namespace {

CUdeviceptr address(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }
CUdeviceptr* address_slot(void** slot) { return reinterpret_cast<CUdeviceptr*>(slot); }

CUresult copy(CUdeviceptr destination, CUdeviceptr source, size_t bytes) {
  return (uses_per_thread_stream() ? cuMemcpy_ptds : cuMemcpy)(destination, source, bytes);
}

}  // namespace

RUNTIME_API(cudaMalloc, v3020, kBinds, devPtr, size) {
  if (p.size != 0) return cuMemAlloc(address_slot(p.devPtr), p.size);
  *p.devPtr = nullptr;
  return cudaSuccess;
}

RUNTIME_TWINS(cudaMallocAsync, v11020, cudaMallocAsync_ptsz, v11020, kBinds, devPtr, size, hStream) {
  return cuMemAllocAsync(address_slot(p.devPtr), p.size, driver_stream(p.hStream));
}

RUNTIME_API(cudaMallocManaged, v6000, kBinds, devPtr, size, flags) {
  return cuMemAllocManaged(address_slot(p.devPtr), p.size, p.flags);
}

RUNTIME_API(cudaMallocHost, v3020, kBinds, ptr, size) { return cuMemAllocHost(p.ptr, p.size); }
RUNTIME_API(cudaHostAlloc, v3020, kBinds, pHost, size, flags) {
  return cuMemHostAlloc(p.pHost, p.size, p.flags);
}

RUNTIME_API(cudaHostGetDevicePointer, v3020, kBinds, pDevice, pHost, flags) {
  return cuMemHostGetDevicePointer(address_slot(p.pDevice), p.pHost, p.flags);
}

RUNTIME_API(cudaFree, v3020, kBinds, devPtr) {
  return p.devPtr != nullptr ? cuMemFree(address(p.devPtr)) : CUDA_SUCCESS;
}

RUNTIME_TWINS(cudaFreeAsync, v11020, cudaFreeAsync_ptsz, v11020, kBinds, devPtr, hStream) {
  return cuMemFreeAsync(address(p.devPtr), driver_stream(p.hStream));
}

RUNTIME_API(cudaFreeHost, v3020, kBinds, ptr) { return cuMemFreeHost(p.ptr); }
RUNTIME_API(cudaMemGetInfo, v3020, kBinds, free, total) { return cuMemGetInfo(p.free, p.total); }

RUNTIME_TWINS(cudaMemcpy, v3020, cudaMemcpy_ptds, v7000, kBinds, dst, src, count, kind) {
  if (!uses_per_thread_stream()) {
    if (p.kind == cudaMemcpyHostToDevice) return cuMemcpyHtoD(address(p.dst), p.src, p.count);
    if (p.kind == cudaMemcpyDeviceToHost) return cuMemcpyDtoH(p.dst, address(p.src), p.count);
    if (p.kind == cudaMemcpyDeviceToDevice) return cuMemcpyDtoD(address(p.dst), address(p.src), p.count);
  }
  return copy(address(p.dst), address(p.src), p.count);
}

RUNTIME_TWINS(cudaMemcpyAsync, v3020, cudaMemcpyAsync_ptsz, v7000, kBinds, dst, src, count, kind, stream) {
  CUstream stream = driver_stream(p.stream);
  switch (p.kind) {
    case cudaMemcpyHostToDevice: return cuMemcpyHtoDAsync(address(p.dst), p.src, p.count, stream);
    case cudaMemcpyDeviceToHost: return cuMemcpyDtoHAsync(p.dst, address(p.src), p.count, stream);
    case cudaMemcpyDeviceToDevice: return cuMemcpyDtoDAsync(address(p.dst), address(p.src), p.count, stream);
    default: return cuMemcpyAsync(address(p.dst), address(p.src), p.count, stream);
  }
}

RUNTIME_TWINS(cudaMemcpyToSymbol, v3020, cudaMemcpyToSymbol_ptds, v7000, kBinds, symbol, src, count, offset,
              kind) {
  return copy(address(p.symbol) + p.offset, address(p.src), p.count);
}

RUNTIME_TWINS(cudaMemcpyFromSymbol, v3020, cudaMemcpyFromSymbol_ptds, v7000, kBinds, dst, symbol, count,
              offset, kind) {
  return copy(address(p.dst), address(p.symbol) + p.offset, p.count);
}

RUNTIME_API(cudaGetSymbolAddress, v3020, kBinds, devPtr, symbol) {
  *p.devPtr = const_cast<void*>(p.symbol);
  return cudaSuccess;
}

RUNTIME_TWINS(cudaMemset, v3020, cudaMemset_ptds, v7000, kBinds, devPtr, value, count) {
  const auto fill = uses_per_thread_stream() ? cuMemsetD8_v2_ptds : cuMemsetD8;
  return fill(address(p.devPtr), static_cast<unsigned char>(p.value), p.count);
}

RUNTIME_TWINS(cudaMemsetAsync, v3020, cudaMemsetAsync_ptsz, v7000, kBinds, devPtr, value, count, stream) {
  return cuMemsetD8Async(address(p.devPtr), static_cast<unsigned char>(p.value), p.count,
                         driver_stream(p.stream));
}

}  // namespace sim
