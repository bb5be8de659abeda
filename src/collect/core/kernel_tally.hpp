#pragma once

#include <unordered_map>
#include <vector>

#include "kprof/record.hpp"

namespace kprof::collect {

/// Counts launches by kernel, grid and block, in order of first appearance. One kernel must be one pointer.
class KernelTally {
 public:
  void add(const std::shared_ptr<const Kernel>& kernel, Dim3 grid, Dim3 block, std::uint64_t count = 1);
  void add(const KernelTally& other);
  [[nodiscard]] const std::vector<KernelCount>& counts() const { return counts_; }

 private:
  std::vector<KernelCount> counts_;
  std::unordered_multimap<std::uint64_t, std::size_t> positions_;
};

}  // namespace kprof::collect
