// The GPUs that can be simulated.
#pragma once

#include <cstdint>
#include <vector>

namespace sim {

struct Gpu {
  const char* name;
  const char* chip;
  int major, minor, sms;
  int threads_per_sm, blocks_per_sm;
  int shared_per_sm, shared_per_block_optin, reserved_shared_per_block;
  int l2_bytes, clock_khz, memory_clock_khz, bus_bits;
  uint64_t memory_bytes;

  double cycles_per_ns() const { return clock_khz / 1e6; }
  double dram_bytes_per_ns() const { return 2 * (memory_clock_khz / 1e6) * bus_bits / 8; }
  int resident_blocks(unsigned threads, unsigned registers, uint64_t shared_bytes) const;
};

/// From KPROF_SIM_DEVICE, else the GPU of the first file played back, else one H100.
std::vector<Gpu> configured_gpus();

}  // namespace sim
