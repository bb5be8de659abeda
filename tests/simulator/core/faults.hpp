#pragma once

#include <string_view>

namespace sim {

/// In the order of the names in faults.cpp.
enum class Fault {
  no_gpu,
  no_permission,
  cupti_taken,
  counters_busy,
  old_driver,
  unsupported_gpu,
  lose_counts,
  extra_range,
  missing_range,
  drop_activity,
  pm_overflow,
  crash_in_subscribe,
  no_push_in_callback,
  no_combiner,
  no_attributes_in_callback,
  no_tracing_in_callback,
  no_sampler_in_callback,
  cupti_12,
  cupti_11,
  slow_start,
  fatal_error,
  replay_fails,
  graphs_do_not_run,
  stale_graph_ids,
  incomplete_record,
  drop_pc_samples,
  late_pc_samples,
  no_pc_samples,
  no_stall_reasons,
  period_silences_sampling,
  no_stop_in_callback,
  no_profiled_callback,
  no_pcs_for_early_modules,
  no_memory_counts,
  no_patching_in_callback,
  no_push_in_auto_range,
  no_row_under_push,
  no_restart,
};

bool has(Fault fault);
void set_fault(std::string_view name, bool on);
void clear_faults();

}  // namespace sim
