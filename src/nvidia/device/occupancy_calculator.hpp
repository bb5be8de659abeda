#pragma once

#include <optional>

#include "kprof/report.hpp"

namespace kprof::nvidia {

constexpr int warp_size = 32;
constexpr int max_block_size = 1024;

/// How many blocks each resource lets one SM hold. A resource that the kernel does not use gets the SM's own
/// limit, as in Nsight Compute.
struct BlockLimits {
  int blocks = 0;
  int registers = 0;
  int shared_memory = 0;
  int warps = 0;
  int allocated_shared_memory = 0;  ///< Of one block, with the driver's part, rounded up.
};

/// From the toolkit's `cuda_occupancy.h`, with the largest shared-memory carve-out. Nothing for a device
/// whose limits are missing, or which is newer than that header.
std::optional<BlockLimits> block_limits(const Device& device, int block_size, int registers,
                                        int shared_memory);

}  // namespace kprof::nvidia
