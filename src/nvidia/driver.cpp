#include "nvidia/driver.hpp"

#include <cuda.h>
#include <cupti_activity.h>

#include <array>

#include "nvidia/call.hpp"

namespace kprof::nvidia {
namespace {

CUdevice device_handle(int index) {
  CUdevice device = 0;
  KPROF_DRIVER(cuDeviceGet)(&device, index);
  return device;
}

}  // namespace

void initialise_driver() { KPROF_DRIVER(cuInit)(0U); }

bool driver_is_initialised() {
  try {
    CUcontext context = nullptr;
    return KPROF_DRIVER(cuCtxGetCurrent).raw(&context) != CUDA_ERROR_NOT_INITIALIZED;
  } catch (const Trouble&) {
    return false;
  }
}

int device_count() {
  int count = 0;
  KPROF_DRIVER(cuDeviceGetCount)(&count);
  return count;
}

Device describe_device(int index) {
  const CUdevice handle = device_handle(index);
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    KPROF_DRIVER(cuDeviceGetAttribute)(&value, which, handle);
    return value;
  };
  std::array<char, 256> name{};
  KPROF_DRIVER(cuDeviceGetName)(name.data(), static_cast<int>(name.size() - 1), handle);
  std::size_t memory = 0;
  KPROF_DRIVER(cuDeviceTotalMem)(&memory, handle);

  Device device;
  device.index = index;
  device.name = name.data();
  device.compute_major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  device.compute_minor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  device.sm_count = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  device.max_threads_per_sm = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
  device.max_blocks_per_sm = attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR);
  device.registers_per_sm = attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR);
  device.shared_memory_per_sm = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
  device.reserved_shared_memory_per_block = attribute(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
  device.l2_bytes = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  device.memory_bytes = static_cast<std::int64_t>(memory);
  return device;
}

std::string device_uuid(int index) {
  CUuuid uuid{};
  KPROF_DRIVER(cuDeviceGetUuid_v2)(&uuid, device_handle(index));
  std::string hex;
  for (const char byte : uuid.bytes)
    hex += {"0123456789abcdef"[(byte >> 4) & 15], "0123456789abcdef"[byte & 15]};
  return hex;
}

ContextHandle current_context() {
  CUcontext context = nullptr;
  const auto& get_current = KPROF_DRIVER(cuCtxGetCurrent);
  const CUresult result = get_current.raw(&context);
  if (result == CUDA_ERROR_NOT_INITIALIZED || result == CUDA_ERROR_DEINITIALIZED) return nullptr;
  get_current.check(result);
  return context;
}

std::optional<int> device_of(ContextHandle context) {
  const ScopedContext scope(context);
  CUdevice device = 0;  // its ordinal, as CUDA_VISIBLE_DEVICES numbers them
  const auto& get_device = KPROF_DRIVER(cuCtxGetDevice);
  const CUresult result = get_device.raw(&device);
  if (result == CUDA_ERROR_INVALID_CONTEXT || result == CUDA_ERROR_CONTEXT_IS_DESTROYED) return std::nullopt;
  get_device.check(result);
  return device;
}

std::uint32_t stream_id(ContextHandle context, void* stream, bool per_thread) {
  std::uint32_t id = 0;
  KPROF_CUPTI(cuptiGetStreamIdEx)
  (context, static_cast<CUstream>(stream), static_cast<std::uint8_t>(per_thread), &id);
  return id;
}

void synchronise() { KPROF_DRIVER(cuCtxSynchronize)(); }

ScopedContext::ScopedContext(ContextHandle context) {
  if (current_context() == context) return;
  KPROF_DRIVER(cuCtxPopCurrent);  // found now, so that the destructor cannot throw
  KPROF_DRIVER(cuCtxPushCurrent)(context);
  pushed_ = true;
}

ScopedContext::~ScopedContext() {
  CUcontext popped = nullptr;
  if (pushed_) KPROF_DRIVER(cuCtxPopCurrent).raw(&popped);
}

ContextHandle retain_primary_context(int device) {
  CUcontext context = nullptr;
  KPROF_DRIVER(cuDevicePrimaryCtxRetain)(&context, device_handle(device));
  return context;
}

KernelAttributes kernel_attributes(void* handle, int device, bool with_cluster) {
  bool is_function = true;
  const auto attribute = [&](CUfunction_attribute which) {
    int value = 0;
    if (is_function) {
      const auto& of_function = KPROF_DRIVER(cuFuncGetAttribute);
      const CUresult result = of_function.raw(&value, which, static_cast<CUfunction>(handle));
      is_function = result != CUDA_ERROR_INVALID_HANDLE && result != CUDA_ERROR_INVALID_VALUE;
      if (is_function) of_function.check(result);
    }
    if (!is_function)
      KPROF_DRIVER(cuKernelGetAttribute)(&value, which, static_cast<CUkernel>(handle), device);
    return value;
  };
  const auto extent = [&](CUfunction_attribute which) {
    return with_cluster ? static_cast<std::uint32_t>(attribute(which)) : 0;
  };
  return {
      attribute(CU_FUNC_ATTRIBUTE_NUM_REGS),
      attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
      attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
      {extent(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH), extent(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
       extent(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)}};
}

}  // namespace kprof::nvidia
