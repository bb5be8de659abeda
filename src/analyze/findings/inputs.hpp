#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "model/model.hpp"

// The metrics that both rules and sections read, where they have no short name.
namespace kprof::analyze {

/// An exact or short name, and another to try where a chip or an older report spells it differently.
struct Input {
  constexpr Input(const char* first, const char* second = "") : name(first), fallback(second) {}

  std::string_view name;
  std::string_view fallback;
};

inline std::optional<double> value_of(const Record::Data& record, const Input& input) {
  const auto value = record.find(input.name);
  return value || input.fallback.empty() ? value : record.find(input.fallback);
}

inline constexpr Input fp64_pipe{"sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_active",
                                 "sm__inst_executed_pipe_fp64.avg.pct_of_peak_sustained_active"};
inline constexpr Input issue_rate = "smsp__issue_active.avg.per_cycle_active";
inline constexpr Input active_threads = "smsp__thread_inst_executed_per_inst_executed.ratio";
inline constexpr Input cycles_per_instruction = "smsp__average_warp_latency_per_inst_issued.ratio";
inline constexpr Input load_sectors = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum";
inline constexpr Input load_requests = "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum";
inline constexpr Input store_sectors = "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum";
inline constexpr Input store_requests = "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum";
inline constexpr Input local_load_sectors = "l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum";
inline constexpr Input local_store_sectors = "l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum";
inline constexpr Input shared_load_wavefronts = "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum";
inline constexpr Input shared_store_wavefronts = "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum";
inline constexpr Input fp32_peak = "sm__sass_thread_inst_executed_op_ffma_pred_on.sum.peak_sustained";
inline constexpr Input fp64_peak = "sm__sass_thread_inst_executed_op_dfma_pred_on.sum.peak_sustained";

/// A count of memory instructions, and the bytes that each moves for one thread.
struct AccessWidth {
  Input instructions;
  double bytes;
};

/// The widest first. Asynchronous copies have no counter per width, so they count as the widest.
inline constexpr std::array access_widths = {
    AccessWidth{"smsp__inst_executed_op_ldgsts.sum", 16},
    AccessWidth{"smsp__sass_inst_executed_op_memory_128b.sum", 16},
    AccessWidth{"smsp__sass_inst_executed_op_memory_64b.sum", 8},
    AccessWidth{"smsp__sass_inst_executed_op_memory_32b.sum", 4},
    AccessWidth{"smsp__sass_inst_executed_op_memory_16b.sum", 2},
    AccessWidth{"smsp__sass_inst_executed_op_memory_8b.sum", 1},
};

/// One of the four resources that limit the blocks on an SM.
struct BlockLimit {
  Input blocks;
  std::string_view resource;
  std::string_view advice;
};

inline constexpr std::array block_limit_table = {
    BlockLimit{"launch__occupancy_limit_registers", "registers",
               "Cap the registers with __launch_bounds__ or -maxrregcount, and check that nothing spills."},
    BlockLimit{"launch__occupancy_limit_shared_mem", "shared memory",
               "Use a smaller tile or fewer stages, or let more threads share each block's memory."},
    BlockLimit{"launch__occupancy_limit_blocks", "block slots", "Use larger blocks."},
    BlockLimit{"launch__occupancy_limit_warps", "warp slots",
               "Use a block size that divides the SM's threads, such as 128 or 256."},
};

/// The blocks that an SM holds, and the limits that allow no more.
struct Residency {
  double blocks = 0;
  std::string resources;  ///< `registers and shared memory`
  const BlockLimit* first = nullptr;
};

/// Nothing unless the record has all four limits.
std::optional<Residency> residency_of(const Record::Data& record);
/// The resources that keep theoretical occupancy below 100%. Empty if none does, or if that is not known.
std::string occupancy_limit(const Record::Data& record);

}  // namespace kprof::analyze
