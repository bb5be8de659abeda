#include "collect/core/kernel_tally.hpp"

#include "model/launch_key.hpp"

namespace kprof::collect {

void KernelTally::add(const std::shared_ptr<const Kernel>& kernel, Dim3 grid, Dim3 block,
                      std::uint64_t count) {
  const std::uint64_t hash = model::hash_shape(reinterpret_cast<std::uintptr_t>(kernel.get()), grid, block);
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
