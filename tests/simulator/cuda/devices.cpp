// Initialisation, versions, errors and device queries.
#include <cstdio>
#include <cstring>
#include <optional>

#include "core/callbacks.hpp"
#include "core/errors.hpp"
#include "core/faults.hpp"
#include "cuda/entry.hpp"

namespace sim {
namespace {

constexpr unsigned kDeviceQuery = kNeedsInit | kQuery;
constexpr int kOldDriverVersion = 12020;

int attribute_of(const Device& device, CUdevice_attribute attribute) {
  const Gpu& gpu = device.gpu;
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return gpu.major;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return gpu.minor;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return gpu.sms;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: return gpu.threads_per_sm;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR: return gpu.blocks_per_sm;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR: return gpu.shared_per_sm;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return gpu.shared_per_block_optin;
    case CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK: return gpu.reserved_shared_per_block;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: return gpu.l2_bytes;
    case CU_DEVICE_ATTRIBUTE_CLOCK_RATE: return gpu.clock_khz;
    case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE: return gpu.memory_clock_khz;
    case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH: return gpu.bus_bits;
    case CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH: return gpu.major >= 9 ? 1 : 0;
    case CU_DEVICE_ATTRIBUTE_PCI_BUS_ID: return device.index + 1;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return 32;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y: return 1024;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z: return 64;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: return INT32_MAX;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z: return 65535;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: return 48 * 1024;
    case CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY:
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR: return 64 * 1024;
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS:
    case CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH:
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
    case CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY:
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS:
    case CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY: return 1;
    default: return 0;
  }
}

CUresult give_text(char* target, int size, const std::string& text) {
  if (target == nullptr || size <= 0) return CUDA_ERROR_INVALID_VALUE;
  target[text.copy(target, static_cast<size_t>(size) - 1)] = '\0';
  return CUDA_SUCCESS;
}

CUresult describe_error(CUresult code, const char** target, const char* ErrorText::*field) {
  const ErrorText* error = find_error(code);
  if (error != nullptr) return give(target, error->*field);
  give(target, nullptr);
  return CUDA_ERROR_INVALID_VALUE;
}

}  // namespace

DRIVER_API(cuInit, kAnyTime, Flags) {
  if (p.Flags != 0) return CUDA_ERROR_INVALID_VALUE;
  if (has(Fault::no_gpu)) return CUDA_ERROR_NO_DEVICE;
  if (driver_state() == DriverState::forked) return CUDA_ERROR_NOT_INITIALIZED;
  if (driver_state() == DriverState::initialised) return CUDA_SUCCESS;
  machine();  // reads the variables, so that a mistake in them shows at once
  driver_state() = DriverState::initialised;
  notify_resource(CUPTI_CBID_RESOURCE_CU_INIT_FINISHED, nullptr);
  return CUDA_SUCCESS;
}

DRIVER_API(cuDriverGetVersion, kQuery, driverVersion) {
  return give(p.driverVersion, has(Fault::old_driver) ? kOldDriverVersion : CUDA_VERSION);
}

DRIVER_API(cuGetErrorName, kQuery, error, pStr) {
  return describe_error(p.error, p.pStr, &ErrorText::driver_name);
}
DRIVER_API(cuGetErrorString, kQuery, error, pStr) {
  return describe_error(p.error, p.pStr, &ErrorText::meaning);
}

DRIVER_API(cuDeviceGetCount, kDeviceQuery, count) { return give(p.count, machine().devices.size()); }

DRIVER_API(cuDeviceGet, kDeviceQuery, device, ordinal) {
  return find_device(p.ordinal) != nullptr ? give(p.device, p.ordinal) : CUDA_ERROR_INVALID_DEVICE;
}

DRIVER_API(cuDeviceGetName, kDeviceQuery, name, len, dev) {
  const Device* device = find_device(p.dev);
  return device != nullptr ? give_text(p.name, p.len, device->gpu.name) : CUDA_ERROR_INVALID_DEVICE;
}

DRIVER_API(cuDeviceGetPCIBusId, kDeviceQuery, pciBusId, len, dev) {
  if (find_device(p.dev) == nullptr) return CUDA_ERROR_INVALID_DEVICE;
  return give_text(p.pciBusId, p.len, (p.dev < 9 ? "0000:0" : "0000:") + std::to_string(p.dev + 1) + ":00.0");
}

DRIVER_TWINS(cuDeviceGetUuid_v2, cuDeviceGetUuid, kDeviceQuery, uuid, dev) {
  const Device* device = find_device(p.dev);
  if (device == nullptr) return CUDA_ERROR_INVALID_DEVICE;
  CUuuid uuid{};
  (std::string("simulated") + device->gpu.chip).copy(uuid.bytes, sizeof uuid.bytes);
  uuid.bytes[sizeof uuid.bytes - 1] = static_cast<char>(p.dev);
  return give(p.uuid, uuid);
}

DRIVER_API(cuDeviceTotalMem_v2, kDeviceQuery, bytes, dev) {
  const Device* device = find_device(p.dev);
  return device != nullptr ? give(p.bytes, device->gpu.memory_bytes) : CUDA_ERROR_INVALID_DEVICE;
}

DRIVER_API(cuDeviceGetAttribute, kDeviceQuery, pi, attrib, dev) {
  const Device* device = find_device(p.dev);
  if (device == nullptr) return CUDA_ERROR_INVALID_DEVICE;
  if (p.attrib < 1 || p.attrib >= CU_DEVICE_ATTRIBUTE_MAX) return CUDA_ERROR_INVALID_VALUE;
  return give(p.pi, attribute_of(*device, p.attrib));
}

}  // namespace sim
