#include "analyze/occupancy/launch_facts.hpp"

#include <algorithm>
#include <cmath>

#include "model/own_values.hpp"
#include "nvidia/device/occupancy_calculator.hpp"

namespace kprof::analyze {
namespace {

// A thread gets at least this many, and activity records say so. A function's attribute can be lower.
constexpr int fewest_registers = 16;

void note_shape(Dim3 shape, double& size, double& x, double& y, double& z) {
  if (shape.size() == 0) return;
  x = shape.x;
  y = shape.y;
  z = shape.z;
  size = x * y * z;
}

void note_occupancy(const Device& device, const LaunchConfig& launch, model::LaunchFacts& known) {
  const double shared_memory = launch.static_shared_memory.value_or(0) + known.dynamic_memory;
  if (!(known.block <= nvidia::max_block_size) || std::abs(shared_memory) > 1e9) return;
  const auto limits =
      nvidia::block_limits(device, static_cast<int>(known.block), launch.registers_per_thread.value_or(0),
                           static_cast<int>(shared_memory));
  if (!limits) return;
  known.driver_memory = device.reserved_shared_memory_per_block;
  known.by_blocks = limits->blocks;
  known.by_warps = limits->warps;
  if (launch.registers_per_thread) known.by_registers = limits->registers;
  if (launch.static_shared_memory) {
    known.by_memory = limits->shared_memory;
    known.allocated_memory = limits->allocated_shared_memory;
  }
  if (!launch.registers_per_thread || !launch.static_shared_memory) return;

  const double resident = std::min({limits->blocks, limits->registers, limits->shared_memory, limits->warps});
  known.warps = resident * std::ceil(known.block / nvidia::warp_size);
  known.occupancy = 100 * known.warps * nvidia::warp_size / device.max_threads_per_sm;
  if (resident > 0 && device.sm_count > 0) known.waves = known.grid / (resident * device.sm_count);
}

}  // namespace

model::Values launch_facts(const Device& device, LaunchConfig launch) {
  if (launch.registers_per_thread && !launch.is_hypothetical)
    launch.registers_per_thread = std::max(*launch.registers_per_thread, fewest_registers);
  model::LaunchFacts known;
  note_shape(launch.grid, known.grid, known.grid_x, known.grid_y, known.grid_z);
  note_shape(launch.block, known.block, known.block_x, known.block_y, known.block_z);
  note_shape(launch.cluster, known.cluster, known.cluster_x, known.cluster_y, known.cluster_z);
  known.threads = known.grid * known.block;
  known.dynamic_memory = launch.dynamic_shared_memory;
  if (launch.registers_per_thread) known.registers = *launch.registers_per_thread;
  if (launch.static_shared_memory) known.static_memory = *launch.static_shared_memory;
  if (launch.local_memory_per_thread) known.local_memory = *launch.local_memory_per_thread;
  if (launch.shared_memory_config_size) known.configured_memory = *launch.shared_memory_config_size;
  note_occupancy(device, launch, known);

  return known.values();
}

}  // namespace kprof::analyze
