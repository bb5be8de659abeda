#pragma once

#include <cstdint>

#include "base/text/strings.hpp"
#include "kprof/launch.hpp"

namespace kprof::model {

/// Mixes a launch's grid and block into a hash. The result is the same in every process.
inline std::uint64_t hash_shape(std::uint64_t seed, Dim3 grid, Dim3 block) {
  const auto pack = [](std::uint64_t high, std::uint64_t low) { return high << 32 | low; };
  seed = text::mix_hash(seed, pack(grid.x, block.x));
  seed = text::mix_hash(seed, pack(grid.y, block.y));
  return text::mix_hash(seed, pack(grid.z, block.z));
}

}  // namespace kprof::model
