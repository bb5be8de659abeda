// Devices, errors and profiler windows.
#include <cudaProfiler.h>

#include <array>
#include <utility>

#include "core/errors.hpp"
#include "core/machine.hpp"
#include "cudart/entry.hpp"

namespace sim {
namespace {

bool has_context() {
  const Locked lock;
  return driver_state() == DriverState::initialised && live_context() != nullptr;
}

template <class Field>
struct Property {
  Field cudaDeviceProp::*field;
  CUdevice_attribute attribute;
};

constexpr std::array<Property<int>, 15> kIntProperties = {{
    {&cudaDeviceProp::major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
    {&cudaDeviceProp::minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
    {&cudaDeviceProp::multiProcessorCount, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
    {&cudaDeviceProp::warpSize, CU_DEVICE_ATTRIBUTE_WARP_SIZE},
    {&cudaDeviceProp::maxThreadsPerBlock, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK},
    {&cudaDeviceProp::maxThreadsPerMultiProcessor, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR},
    {&cudaDeviceProp::maxBlocksPerMultiProcessor, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR},
    {&cudaDeviceProp::regsPerBlock, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK},
    {&cudaDeviceProp::regsPerMultiprocessor, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR},
    {&cudaDeviceProp::l2CacheSize, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE},
    {&cudaDeviceProp::memoryBusWidth, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH},
    {&cudaDeviceProp::concurrentKernels, CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS},
    {&cudaDeviceProp::cooperativeLaunch, CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH},
    {&cudaDeviceProp::clusterLaunch, CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH},
    {&cudaDeviceProp::managedMemory, CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY},
}};

constexpr std::array<Property<size_t>, 4> kSizeProperties = {{
    {&cudaDeviceProp::sharedMemPerBlock, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK},
    {&cudaDeviceProp::sharedMemPerBlockOptin, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN},
    {&cudaDeviceProp::sharedMemPerMultiprocessor, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR},
    {&cudaDeviceProp::reservedSharedMemPerBlock, CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK},
}};

const char* error_text(cudaError_t code, const char* ErrorText::*field) {
  const ErrorText* error = find_error(code);
  return error != nullptr ? error->*field : "unrecognized error code";
}

}  // namespace

RUNTIME_API(cudaGetDeviceCount, v3020, kPlain, count) {
  *p.count = 0;
  const CUresult result = cuInit(0);
  return result != CUDA_SUCCESS ? result : cuDeviceGetCount(p.count);
}

RUNTIME_API(cudaSetDevice, v3020, kInitialises, device) { return use_primary_context(p.device); }

RUNTIME_API(cudaGetDevice, v3020, kInitialises | kAllowedInCallbacks, device) {
  *p.device = current_device();
  return cudaSuccess;
}

RUNTIME_API(cudaSetDeviceFlags, v3020, kInitialises, flags) { return cudaSuccess; }

RUNTIME_API(cudaDeviceGetAttribute, v5000, kInitialises, value, attr, device) {
  return cuDeviceGetAttribute(p.value, static_cast<CUdevice_attribute>(p.attr), p.device);
}

RUNTIME_API(cudaGetDeviceProperties, v12000, kInitialises, prop, device) {
  const auto attribute = [&](int which) {
    int value = 0;
    cuDeviceGetAttribute(&value, static_cast<CUdevice_attribute>(which), p.device);
    return value;
  };
  cudaDeviceProp& properties = *p.prop = {};
  for (const auto& [field, which] : kIntProperties) properties.*field = attribute(which);
  for (const auto& [field, which] : kSizeProperties)
    properties.*field = static_cast<size_t>(attribute(which));
  for (int axis = 0; axis < 3; ++axis) {
    properties.maxThreadsDim[axis] = attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + axis);
    properties.maxGridSize[axis] = attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + axis);
  }
  cuDeviceGetUuid(&properties.uuid, p.device);
  cuDeviceTotalMem(&properties.totalGlobalMem, p.device);
  return cuDeviceGetName(properties.name, sizeof properties.name, p.device);
}

RUNTIME_API(cudaDriverGetVersion, v3020, kPlain, driverVersion) {
  return cuDriverGetVersion(p.driverVersion);
}

RUNTIME_API(cudaRuntimeGetVersion, v3020, kPlain, runtimeVersion) {
  *p.runtimeVersion = CUDART_VERSION;
  return cudaSuccess;
}

RUNTIME_API_WITHOUT_PARAMETERS(cudaDeviceSynchronize, v3020, kBinds | kAllowedInCallbacks) {
  return cuCtxSynchronize();
}

// With a created context current, it drops only the runtime's own state.
RUNTIME_API_WITHOUT_PARAMETERS(cudaDeviceReset, v3020, kInitialises) {
  {
    const Locked lock;
    const Context* context = current_context();
    if (context != nullptr && context != context->device->primary) return cudaSuccess;
  }
  return cuDevicePrimaryCtxReset(current_device());
}

// With no context they succeed without reaching the driver, and make none.
RUNTIME_API_WITHOUT_PARAMETERS(cudaProfilerStart, v4000, kPlain) {
  return has_context() ? cuProfilerStart() : CUDA_SUCCESS;
}

RUNTIME_API_WITHOUT_PARAMETERS(cudaProfilerStop, v4000, kPlain) {
  return has_context() ? cuProfilerStop() : CUDA_SUCCESS;
}

RUNTIME_API_WITHOUT_PARAMETERS(cudaGetLastError, v3020, kKeepsLastError) {
  return std::exchange(last_error(), cudaSuccess);
}

RUNTIME_API_WITHOUT_PARAMETERS(cudaPeekAtLastError, v3020, kKeepsLastError) { return last_error(); }

}  // namespace sim

const char* cudaGetErrorName(cudaError_t error) {
  return sim::error_text(error, &sim::ErrorText::runtime_name);
}
const char* cudaGetErrorString(cudaError_t error) { return sim::error_text(error, &sim::ErrorText::meaning); }
