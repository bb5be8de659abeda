#pragma once

#include <optional>
#include <vector>

#include "kprof/report.hpp"
#include "model/values.hpp"

namespace kprof::analyze {

struct LaunchConfig {
  Dim3 grid;  ///< Zero if it is not known.
  Dim3 block;
  Dim3 cluster{0, 0, 0};  ///< Zero without clusters.
  int dynamic_shared_memory = 0;
  // Unknown where the driver would not say. The facts that follow from them are then left out.
  std::optional<int> registers_per_thread;
  std::optional<int> static_shared_memory;
  std::optional<int> local_memory_per_thread;
  std::optional<int> shared_memory_config_size;  ///< Known only from a trace.
  bool is_hypothetical = false;  ///< Its registers are the user's choice, and are shown as given.
};

/// The `launch__*` facts and theoretical occupancy, under Nsight Compute's names. Results share their
/// columns.
model::Values launch_facts(const Device& device, LaunchConfig launch);

}  // namespace kprof::analyze
