#include "analyze/launch_facts.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "nvidia/occupancy_calculator.hpp"

namespace kprof::analyze {
namespace {

// A thread gets at least this many, and activity records say so. A function's attribute can be lower.
constexpr int fewest_registers = 16;

// Everything that a fact is read from. What is not known is NaN, and so is whatever is computed from it.
struct Known {
  double grid = NAN;
  double grid_x = NAN, grid_y = NAN, grid_z = NAN;
  double block = NAN;
  double block_x = NAN, block_y = NAN, block_z = NAN;
  double cluster = NAN;
  double cluster_x = NAN, cluster_y = NAN, cluster_z = NAN;
  double threads = NAN;
  double registers = NAN;
  double static_memory = NAN, dynamic_memory = NAN, driver_memory = NAN;
  double allocated_memory = NAN, configured_memory = NAN;
  double by_blocks = NAN, by_registers = NAN, by_memory = NAN, by_warps = NAN;
  double warps = NAN, occupancy = NAN, waves = NAN;
};

struct Fact {
  const char* name;
  double Known::*value;
  const char* unit;
  const char* description;
};

constexpr std::array fact_table = {
    Fact{"launch__grid_size", &Known::grid, "", "Blocks in the grid"},
    Fact{"launch__grid_dim_x", &Known::grid_x, "", "Blocks along x"},
    Fact{"launch__grid_dim_y", &Known::grid_y, "", "Blocks along y"},
    Fact{"launch__grid_dim_z", &Known::grid_z, "", "Blocks along z"},
    Fact{"launch__block_size", &Known::block, "", "Threads in a block"},
    Fact{"launch__block_dim_x", &Known::block_x, "", "Threads of a block along x"},
    Fact{"launch__block_dim_y", &Known::block_y, "", "Threads of a block along y"},
    Fact{"launch__block_dim_z", &Known::block_z, "", "Threads of a block along z"},
    Fact{"launch__cluster_size", &Known::cluster, "", "Blocks in a cluster"},
    Fact{"launch__cluster_dim_x", &Known::cluster_x, "", "Blocks of a cluster along x"},
    Fact{"launch__cluster_dim_y", &Known::cluster_y, "", "Blocks of a cluster along y"},
    Fact{"launch__cluster_dim_z", &Known::cluster_z, "", "Blocks of a cluster along z"},
    Fact{"launch__thread_count", &Known::threads, "thread", "Threads in the grid"},
    Fact{"launch__registers_per_thread", &Known::registers, "register/thread", "Registers of a thread"},
    Fact{"launch__shared_mem_per_block_static", &Known::static_memory, "byte",
         "Static shared memory of a block"},
    Fact{"launch__shared_mem_per_block_dynamic", &Known::dynamic_memory, "byte",
         "Dynamic shared memory of a block"},
    Fact{"launch__shared_mem_per_block_driver", &Known::driver_memory, "byte",
         "Shared memory that the driver takes in each block"},
    Fact{"launch__shared_mem_per_block_allocated", &Known::allocated_memory, "byte",
         "All shared memory of a block, rounded up as it is allocated"},
    Fact{"launch__shared_mem_config_size", &Known::configured_memory, "byte",
         "Shared memory that each SM was configured with"},
    Fact{"launch__occupancy_limit_blocks", &Known::by_blocks, "block", "The most blocks that an SM holds"},
    Fact{"launch__occupancy_limit_registers", &Known::by_registers, "block",
         "Blocks that an SM's registers allow"},
    Fact{"launch__occupancy_limit_shared_mem", &Known::by_memory, "block",
         "Blocks that an SM's shared memory allows, at the largest carve-out"},
    Fact{"launch__occupancy_limit_warps", &Known::by_warps, "block", "Blocks that an SM's warp slots allow"},
    Fact{"launch__waves_per_multiprocessor", &Known::waves, "",
         "Blocks in the grid over the blocks that the GPU holds at once"},
    Fact{"sm__maximum_warps_avg_per_active_cycle", &Known::warps, "warp",
         "Warps on an SM that the launch configuration allows"},
    Fact{"sm__maximum_warps_per_active_cycle_pct", &Known::occupancy, "%",
         "The occupancy that the launch configuration allows"},
};

const std::shared_ptr<const report::Columns>& fact_columns() {
  static const auto* const columns = [] {
    std::vector<std::string> names;
    names.reserve(fact_table.size());
    for (const auto& fact : fact_table) names.emplace_back(fact.name);
    return new std::shared_ptr<const report::Columns>(std::make_shared<report::Columns>(std::move(names)));
  }();
  return *columns;
}

void note_shape(Dim3 shape, double& size, double& x, double& y, double& z) {
  if (shape.size() == 0) return;
  x = shape.x;
  y = shape.y;
  z = shape.z;
  size = x * y * z;
}

void note_occupancy(const Device& device, const LaunchConfig& launch, Known& known) {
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

report::Values launch_facts(const Device& device, LaunchConfig launch) {
  if (launch.registers_per_thread && !launch.is_hypothetical)
    launch.registers_per_thread = std::max(*launch.registers_per_thread, fewest_registers);
  Known known;
  note_shape(launch.grid, known.grid, known.grid_x, known.grid_y, known.grid_z);
  note_shape(launch.block, known.block, known.block_x, known.block_y, known.block_z);
  note_shape(launch.cluster, known.cluster, known.cluster_x, known.cluster_y, known.cluster_z);
  known.threads = known.grid * known.block;
  known.dynamic_memory = launch.dynamic_shared_memory;
  if (launch.registers_per_thread) known.registers = *launch.registers_per_thread;
  if (launch.static_shared_memory) known.static_memory = *launch.static_shared_memory;
  if (launch.shared_memory_config_size) known.configured_memory = *launch.shared_memory_config_size;
  note_occupancy(device, launch, known);

  report::Values facts(fact_columns());
  for (std::size_t i = 0; i < fact_table.size(); ++i) facts[i] = known.*fact_table[i].value;
  return facts;
}

const std::vector<MetricInfo>& launch_fact_info() {
  static const auto* const info = [] {
    auto* all = new std::vector<MetricInfo>();
    for (const auto& fact : fact_table) all->push_back({fact.name, fact.unit, fact.description});
    return all;
  }();
  return *info;
}

}  // namespace kprof::analyze
