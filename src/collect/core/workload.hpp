#pragma once

#include "collect/core/collector.hpp"
#include "collect/core/kernel_tally.hpp"

namespace kprof::collect {

/// The launches and copies of one segment or range.
struct Workload {
  KernelTally kernels;
  std::uint64_t launches = 0;   ///< Kernels and graphs.
  std::uint64_t transfers = 0;  ///< Copies and memsets.
  std::uint64_t failures = 0;   ///< Launches that were refused.
  double warps = 0;             ///< At least this many must have started.
  /// Equal for the same launches, in any order and in any process.
  std::uint64_t signature = 0;

  void add(const Work& work, bool succeeded, double expected_warps);
  void add(const Workload& other);
  [[nodiscard]] bool idle() const { return launches == 0 && transfers == 0; }
};

/// The warps that a launch must start, or zero where that is not known. `clustered` is whether it runs in
/// clusters.
double expected_warps(const Work& work, bool clustered);

}  // namespace kprof::collect
