#include "collect/kernel_tally.hpp"

#include "text/strings.hpp"

namespace kprof::collect {

std::uint64_t hash_shape(std::uint64_t seed, Dim3 grid, Dim3 block) {
  const auto pack = [](std::uint64_t high, std::uint64_t low) { return high << 32 | low; };
  seed = text::mix_hash(seed, pack(grid.x, block.x));
  seed = text::mix_hash(seed, pack(grid.y, block.y));
  return text::mix_hash(seed, pack(grid.z, block.z));
}

void KernelTally::add(const std::shared_ptr<const Kernel>& kernel, Dim3 grid, Dim3 block,
                      std::uint64_t count) {
  const std::uint64_t hash = hash_shape(reinterpret_cast<std::uintptr_t>(kernel.get()), grid, block);
  for (auto [at, end] = positions_.equal_range(hash); at != end; ++at) {
    KernelCount& known = counts_[at->second];
    if (known.kernel == kernel && known.grid == grid && known.block == block) {
      known.count += count;
      return;
    }
  }
  counts_.push_back({kernel, grid, block, count});
  positions_.emplace(hash, counts_.size() - 1);
}

void KernelTally::add(const KernelTally& other) {
  for (const KernelCount& entry : other.counts_) add(entry.kernel, entry.grid, entry.block, entry.count);
}

}  // namespace kprof::collect
