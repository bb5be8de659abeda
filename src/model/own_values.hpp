#pragma once

#include <cmath>
#include <string_view>
#include <vector>

#include "kprof/metric_set.hpp"
#include "model/values.hpp"

namespace kprof::model {

/// The `launch__*` facts and theoretical occupancy of one launch. What is not known is NaN, and so is
/// whatever is computed from it.
struct LaunchFacts {
  double grid = NAN;
  double grid_x = NAN, grid_y = NAN, grid_z = NAN;
  double block = NAN;
  double block_x = NAN, block_y = NAN, block_z = NAN;
  double cluster = NAN;
  double cluster_x = NAN, cluster_y = NAN, cluster_z = NAN;
  double threads = NAN;
  double registers = NAN;
  double local_memory = NAN, spill_stores = NAN, spill_loads = NAN;
  double static_memory = NAN, dynamic_memory = NAN, driver_memory = NAN;
  double allocated_memory = NAN, configured_memory = NAN;
  double by_blocks = NAN, by_registers = NAN, by_memory = NAN, by_warps = NAN;
  double warps = NAN, occupancy = NAN, waves = NAN;

  /// Under Nsight Compute's names, where it has them. All results share their columns.
  [[nodiscard]] Values values() const;
};

/// The values that kprof works out itself: times, declared work and launch facts. A set may name them, and
/// collects nothing for them.
const std::vector<MetricInfo>& own_values();
/// Null unless `name` is the exact name of one.
const MetricInfo* find_own_value(std::string_view name);

}  // namespace kprof::model
