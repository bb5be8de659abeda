#include "core/faults.hpp"

#include <algorithm>
#include <array>

#include "core/call.hpp"

namespace sim {
namespace {

constexpr std::array kFaultNames = {"no_gpu",
                                    "no_permission",
                                    "cupti_taken",
                                    "counters_busy",
                                    "old_driver",
                                    "unsupported_gpu",
                                    "lose_counts",
                                    "extra_range",
                                    "missing_range",
                                    "drop_activity",
                                    "pm_overflow",
                                    "crash_in_subscribe",
                                    "no_push_in_callback",
                                    "no_combiner",
                                    "no_attributes_in_callback",
                                    "no_tracing_in_callback",
                                    "no_sampler_in_callback",
                                    "cupti_12",
                                    "cupti_11",
                                    "slow_start",
                                    "fatal_error",
                                    "replay_fails",
                                    "graphs_do_not_run",
                                    "stale_graph_ids",
                                    "incomplete_record",
                                    "drop_pc_samples",
                                    "late_pc_samples",
                                    "no_pc_samples",
                                    "no_stall_reasons",
                                    "period_silences_sampling",
                                    "no_stop_in_callback",
                                    "no_profiled_callback",
                                    "no_pcs_for_early_modules",
                                    "no_memory_counts",
                                    "no_patching_in_callback",
                                    "no_push_in_auto_range",
                                    "no_row_under_push",
                                    "no_restart"};
static_assert(kFaultNames.size() == static_cast<size_t>(Fault::no_restart) + 1);

uint64_t fault_bit(std::string_view name) {
  const auto* found = std::find(kFaultNames.begin(), kFaultNames.end(), name);
  if (found != kFaultNames.end()) return uint64_t{1} << static_cast<unsigned>(found - kFaultNames.begin());
  std::string problem = "unknown fault \"" + std::string(name) + "\"; the faults are";
  for (const char* known : kFaultNames) problem.append(" ").append(known);
  bad_setup(problem);
}

uint64_t& active_faults() {
  static uint64_t bits = [] {
    uint64_t given = 0;
    for (const std::string& name : split_variable("KPROF_SIM_FAULT", ',')) given |= fault_bit(name);
    return given;
  }();
  return bits;
}

}  // namespace

bool has(Fault fault) { return (active_faults() >> static_cast<unsigned>(fault) & 1U) != 0; }

void set_fault(std::string_view name, bool on) {
  active_faults() = on ? active_faults() | fault_bit(name) : active_faults() & ~fault_bit(name);
}

// A process keeps the CUPTI that it has loaded.
void clear_faults() { active_faults() &= fault_bit("cupti_12") | fault_bit("cupti_11"); }

}  // namespace sim
