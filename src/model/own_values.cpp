#include "model/own_values.hpp"

#include <algorithm>
#include <array>

namespace kprof::model {
namespace {

struct Fact {
  const char* name;
  double LaunchFacts::*value;
  const char* unit;
  const char* description;
};

constexpr std::array fact_table = {
    Fact{"launch__grid_size", &LaunchFacts::grid, "", "Blocks in the grid"},
    Fact{"launch__grid_dim_x", &LaunchFacts::grid_x, "", "Blocks along x"},
    Fact{"launch__grid_dim_y", &LaunchFacts::grid_y, "", "Blocks along y"},
    Fact{"launch__grid_dim_z", &LaunchFacts::grid_z, "", "Blocks along z"},
    Fact{"launch__block_size", &LaunchFacts::block, "", "Threads in a block"},
    Fact{"launch__block_dim_x", &LaunchFacts::block_x, "", "Threads of a block along x"},
    Fact{"launch__block_dim_y", &LaunchFacts::block_y, "", "Threads of a block along y"},
    Fact{"launch__block_dim_z", &LaunchFacts::block_z, "", "Threads of a block along z"},
    Fact{"launch__cluster_size", &LaunchFacts::cluster, "", "Blocks in a cluster"},
    Fact{"launch__cluster_dim_x", &LaunchFacts::cluster_x, "", "Blocks of a cluster along x"},
    Fact{"launch__cluster_dim_y", &LaunchFacts::cluster_y, "", "Blocks of a cluster along y"},
    Fact{"launch__cluster_dim_z", &LaunchFacts::cluster_z, "", "Blocks of a cluster along z"},
    Fact{"launch__thread_count", &LaunchFacts::threads, "thread", "Threads in the grid"},
    Fact{"launch__registers_per_thread", &LaunchFacts::registers, "register/thread", "Registers of a thread"},
    Fact{"launch__local_mem_per_thread", &LaunchFacts::local_memory, "byte",
         "Local memory of a thread: its stack, with spilled registers and indexed arrays"},
    Fact{"launch__spill_store_bytes", &LaunchFacts::spill_stores, "byte",
         "Bytes that the kernel's spill instructions store, each counted once"},
    Fact{"launch__spill_load_bytes", &LaunchFacts::spill_loads, "byte",
         "Bytes that the kernel's spill instructions load, each counted once"},
    Fact{"launch__shared_mem_per_block_static", &LaunchFacts::static_memory, "byte",
         "Static shared memory of a block"},
    Fact{"launch__shared_mem_per_block_dynamic", &LaunchFacts::dynamic_memory, "byte",
         "Dynamic shared memory of a block"},
    Fact{"launch__shared_mem_per_block_driver", &LaunchFacts::driver_memory, "byte",
         "Shared memory that the driver takes in each block"},
    Fact{"launch__shared_mem_per_block_allocated", &LaunchFacts::allocated_memory, "byte",
         "All shared memory of a block, rounded up as it is allocated"},
    Fact{"launch__shared_mem_config_size", &LaunchFacts::configured_memory, "byte",
         "Shared memory that each SM was configured with"},
    Fact{"launch__occupancy_limit_blocks", &LaunchFacts::by_blocks, "block",
         "The most blocks that an SM holds"},
    Fact{"launch__occupancy_limit_registers", &LaunchFacts::by_registers, "block",
         "Blocks that an SM's registers allow"},
    Fact{"launch__occupancy_limit_shared_mem", &LaunchFacts::by_memory, "block",
         "Blocks that an SM's shared memory allows, at the largest carve-out"},
    Fact{"launch__occupancy_limit_warps", &LaunchFacts::by_warps, "block",
         "Blocks that an SM's warp slots allow"},
    Fact{"launch__waves_per_multiprocessor", &LaunchFacts::waves, "",
         "Blocks in the grid over the blocks that the GPU holds at once"},
    Fact{"sm__maximum_warps_avg_per_active_cycle", &LaunchFacts::warps, "warp",
         "Warps on an SM that the launch configuration allows"},
    Fact{"sm__maximum_warps_per_active_cycle_pct", &LaunchFacts::occupancy, "%",
         "The occupancy that the launch configuration allows"},
};

const std::shared_ptr<const Columns>& fact_columns() {
  static const auto* const columns = [] {
    std::vector<std::string> names;
    names.reserve(fact_table.size());
    for (const auto& fact : fact_table) names.emplace_back(fact.name);
    return new std::shared_ptr<const Columns>(std::make_shared<Columns>(std::move(names)));
  }();
  return *columns;
}

}  // namespace

Values LaunchFacts::values() const {
  Values facts(fact_columns());
  for (std::size_t i = 0; i < fact_table.size(); ++i) facts[i] = this->*fact_table[i].value;
  return facts;
}

const std::vector<MetricInfo>& own_values() {
  static const auto* const values = [] {
    auto* all = new std::vector<MetricInfo>{
        {"elapsed", "ns", "Time on the GPU from start to end, gaps between launches included"},
        {"kernel_time", "ns", "The sum of the kernels' durations"},
        {"declared_bytes", "byte", "Bytes that the measurement says it moves"},
        {"declared_flops", "flop", "Floating-point operations that the measurement says it does"},
        {"achieved_bandwidth", "byte/s", "Declared bytes over time"},
        {"achieved_flops", "flop/s", "Declared floating-point operations over time"},
        {"pc_samples", "", "Samples of which instruction a warp was at, and what it waited for"},
        {"dropped_pc_samples", "", "Such samples that the GPU took but could not keep"},
        {"unattributed_pc_samples", "", "Such samples for which CUPTI named no instruction"},
        {"sampled_cycles", "cycle", "The cycles that all those samples stand for, added up over the SMs"},
        {"instruction_executions", "inst", "Instructions that warps executed, from the count of each"},
    };
    for (const Fact& fact : fact_table) all->push_back({fact.name, fact.unit, fact.description});
    return all;
  }();
  return *values;
}

const MetricInfo* find_own_value(std::string_view name) {
  const auto& values = own_values();
  const auto found =
      std::find_if(values.begin(), values.end(), [&](auto& value) { return value.name == name; });
  return found != values.end() ? &*found : nullptr;
}

}  // namespace kprof::model
