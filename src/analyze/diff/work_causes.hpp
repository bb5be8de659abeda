#pragma once

#include <optional>
#include <vector>

#include "analyze/diff/contrast.hpp"

// Causes that give one of the GPU's units more work: more bytes for DRAM, more wavefronts for L1, and so on.
namespace kprof::analyze {

struct WorkCauses {
  std::vector<Cause> causes;
  /// The share of its time in which the slower record's busiest unit worked. Nothing without counters.
  std::optional<double> busiest_use;
  bool dram_is_busiest = false;
};

WorkCauses find_work_causes(const Contrast& contrast);

}  // namespace kprof::analyze
