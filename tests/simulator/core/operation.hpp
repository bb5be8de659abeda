// One kernel, copy or memset.
#pragma once

#include <cstdint>
#include <memory>

#include "core/gpu.hpp"
#include "core/playback.hpp"

namespace sim {

class Binary;

struct Operation {
  enum class Type { kernel, copy, memset };
  Type type = Type::kernel;

  const char* symbol = "";  ///< Interned.
  std::shared_ptr<Binary> binary;
  Extent grid{}, block{}, cluster{};
  uint32_t registers = 0, static_shared = 0, dynamic_shared = 0;
  bool cooperative = false;
  const Recording* recording = nullptr;

  void* destination = nullptr;
  const void* source = nullptr;
  uint64_t bytes = 0;
  uint32_t pattern = 0;  ///< A memset's four bytes.
  bool from_device = false, to_device = false;

  uint32_t graph_id = 0;
  uint64_t node_id = 0;

  // Set when it runs.
  uint64_t start_ns = 0, duration_ns = 0;
  double warps = 0, dram_read = 0, dram_write = 0, instructions = 0;

  uint64_t blocks() const { return uint64_t{grid[0]} * grid[1] * grid[2]; }
  uint32_t threads_per_block() const { return block[0] * block[1] * block[2]; }
  uint32_t warps_per_block() const { return (threads_per_block() + 31) / 32; }
};

}  // namespace sim
