#include "nvidia/device/occupancy_calculator.hpp"

#include <cuda_occupancy.h>

#include <algorithm>
#include <climits>

namespace kprof::nvidia {

std::optional<BlockLimits> block_limits(const Device& device, int block_size, int registers,
                                        int shared_memory) {
  // The calculator works in `int`, and these figures may come from a file.
  const auto sane = [](int figure) { return figure >= 0 && figure <= 1 << 20; };
  if (!sane(registers) || !sane(shared_memory) || !sane(device.reserved_shared_memory_per_block) ||
      device.shared_memory_per_sm < 0 || block_size > max_block_size) {
    return std::nullopt;
  }

  cudaOccDeviceProp properties;
  properties.computeMajor = device.compute_major;
  properties.computeMinor = device.compute_minor;
  properties.maxThreadsPerBlock = max_block_size;
  properties.maxThreadsPerMultiprocessor = device.max_threads_per_sm;
  properties.regsPerBlock = device.registers_per_sm;
  properties.regsPerMultiprocessor = device.registers_per_sm;
  properties.warpSize = warp_size;
  properties.sharedMemPerBlock = std::size_t{48} * 1024;
  properties.sharedMemPerMultiprocessor = device.shared_memory_per_sm;
  properties.reservedSharedMemPerBlock = device.reserved_shared_memory_per_block;
  properties.sharedMemPerBlockOptin =
      std::max(0, device.shared_memory_per_sm - device.reserved_shared_memory_per_block);
  properties.numSms = 1;

  cudaOccFuncAttributes function;
  function.maxThreadsPerBlock = max_block_size;
  function.numRegs = registers;
  function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  function.maxDynamicSharedSizeBytes = shared_memory;
  function.numBlockBarriers = 1;

  cudaOccDeviceState state;
  state.carveoutConfig = SHAREDMEM_CARVEOUT_MAX_SHARED;

  cudaOccResult result{};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &properties, &function, &state, block_size,
                                              shared_memory) != CUDA_OCC_SUCCESS) {
    return std::nullopt;
  }
  const int blocks = device.max_blocks_per_sm > 0 ? device.max_blocks_per_sm : result.blockLimitBlocks;
  const auto if_used = [&](int limit) { return limit == INT_MAX ? blocks : limit; };
  return BlockLimits{blocks, if_used(result.blockLimitRegs), if_used(result.blockLimitSharedMem),
                     result.blockLimitWarps, static_cast<int>(result.allocatedSharedMemPerBlock)};
}

}  // namespace kprof::nvidia
