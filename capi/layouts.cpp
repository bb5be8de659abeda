// The layouts that compiled programs rely on. A struct with a `size` may get new fields at its end, with
// their lines here; nothing else on this page may change.

#include <cstddef>

#include "kprof/kprof.h"

#define KPROF_PIN_SIZE(type, bytes) static_assert(sizeof(type) == (bytes))
#define KPROF_PIN(type, field, offset) static_assert(offsetof(type, field) == (offset))

KPROF_PIN_SIZE(kprof_unpaired, 24);
KPROF_PIN(kprof_unpaired, size, 0);
KPROF_PIN(kprof_unpaired, record, 8);
KPROF_PIN(kprof_unpaired, reason, 16);

KPROF_PIN_SIZE(kprof_annotation, 64);
KPROF_PIN(kprof_annotation, size, 0);
KPROF_PIN(kprof_annotation, report, 8);
KPROF_PIN(kprof_annotation, paired, 16);
KPROF_PIN(kprof_annotation, borrowed, 24);
KPROF_PIN(kprof_annotation, unpaired_timeline, 32);
KPROF_PIN(kprof_annotation, unpaired_timeline_count, 40);
KPROF_PIN(kprof_annotation, unpaired_kernels, 48);
KPROF_PIN(kprof_annotation, unpaired_kernels_count, 56);

KPROF_PIN_SIZE(kprof_label, 16);
KPROF_PIN(kprof_label, key, 0);
KPROF_PIN(kprof_label, value, 8);

KPROF_PIN_SIZE(kprof_value, 16);
KPROF_PIN(kprof_value, name, 0);
KPROF_PIN(kprof_value, value, 8);

KPROF_PIN_SIZE(kprof_diagnostic, 32);
KPROF_PIN(kprof_diagnostic, size, 0);
KPROF_PIN(kprof_diagnostic, code, 8);
KPROF_PIN(kprof_diagnostic, message, 16);
KPROF_PIN(kprof_diagnostic, fix, 24);

KPROF_PIN_SIZE(kprof_metric_comparison, 104);
KPROF_PIN(kprof_metric_comparison, size, 0);
KPROF_PIN(kprof_metric_comparison, metric, 8);
KPROF_PIN(kprof_metric_comparison, unit, 16);
KPROF_PIN(kprof_metric_comparison, direction, 24);
KPROF_PIN(kprof_metric_comparison, base, 32);
KPROF_PIN(kprof_metric_comparison, current, 40);
KPROF_PIN(kprof_metric_comparison, base_samples, 48);
KPROF_PIN(kprof_metric_comparison, current_samples, 56);
KPROF_PIN(kprof_metric_comparison, change, 64);
KPROF_PIN(kprof_metric_comparison, allowed, 72);
KPROF_PIN(kprof_metric_comparison, noise, 80);
KPROF_PIN(kprof_metric_comparison, verdict, 88);
KPROF_PIN(kprof_metric_comparison, note, 96);

KPROF_PIN_SIZE(kprof_record_comparison, 112);
KPROF_PIN(kprof_record_comparison, size, 0);
KPROF_PIN(kprof_record_comparison, name, 8);
KPROF_PIN(kprof_record_comparison, current_name, 16);
KPROF_PIN(kprof_record_comparison, labels, 24);
KPROF_PIN(kprof_record_comparison, labels_count, 32);
KPROF_PIN(kprof_record_comparison, rank, 40);
KPROF_PIN(kprof_record_comparison, detail, 48);
KPROF_PIN(kprof_record_comparison, base_ids, 56);
KPROF_PIN(kprof_record_comparison, base_ids_count, 64);
KPROF_PIN(kprof_record_comparison, current_ids, 72);
KPROF_PIN(kprof_record_comparison, current_ids_count, 80);
KPROF_PIN(kprof_record_comparison, verdict, 88);
KPROF_PIN(kprof_record_comparison, metrics, 96);
KPROF_PIN(kprof_record_comparison, metrics_count, 104);

KPROF_PIN_SIZE(kprof_checkup, 40);
KPROF_PIN(kprof_checkup, size, 0);
KPROF_PIN(kprof_checkup, name, 8);
KPROF_PIN(kprof_checkup, device, 16);
KPROF_PIN(kprof_checkup, health, 20);
KPROF_PIN(kprof_checkup, detail, 24);
KPROF_PIN(kprof_checkup, trouble, 32);

KPROF_PIN_SIZE(kprof_dim3, 12);
KPROF_PIN(kprof_dim3, x, 0);
KPROF_PIN(kprof_dim3, y, 4);
KPROF_PIN(kprof_dim3, z, 8);

KPROF_PIN_SIZE(kprof_kernel, 32);
KPROF_PIN(kprof_kernel, size, 0);
KPROF_PIN(kprof_kernel, mangled, 8);
KPROF_PIN(kprof_kernel, demangled, 16);
KPROF_PIN(kprof_kernel, function, 24);

KPROF_PIN_SIZE(kprof_launch, 80);
KPROF_PIN(kprof_launch, size, 0);
KPROF_PIN(kprof_launch, kernel, 8);
KPROF_PIN(kprof_launch, path, 16);
KPROF_PIN(kprof_launch, path_count, 24);
KPROF_PIN(kprof_launch, id, 32);
KPROF_PIN(kprof_launch, device, 40);
KPROF_PIN(kprof_launch, stream, 44);
KPROF_PIN(kprof_launch, grid, 48);
KPROF_PIN(kprof_launch, block, 60);
KPROF_PIN(kprof_launch, dynamic_shared_memory, 72);

KPROF_PIN_SIZE(kprof_plan_dropped, 24);
KPROF_PIN(kprof_plan_dropped, size, 0);
KPROF_PIN(kprof_plan_dropped, name, 8);
KPROF_PIN(kprof_plan_dropped, reason, 16);

KPROF_PIN_SIZE(kprof_plan, 88);
KPROF_PIN(kprof_plan, size, 0);
KPROF_PIN(kprof_plan, chip, 8);
KPROF_PIN(kprof_plan, passes, 16);
KPROF_PIN(kprof_plan, metrics, 24);
KPROF_PIN(kprof_plan, metrics_count, 32);
KPROF_PIN(kprof_plan, one_pass, 40);
KPROF_PIN(kprof_plan, one_pass_count, 48);
KPROF_PIN(kprof_plan, derived, 56);
KPROF_PIN(kprof_plan, derived_count, 64);
KPROF_PIN(kprof_plan, dropped, 72);
KPROF_PIN(kprof_plan, dropped_count, 80);

KPROF_PIN_SIZE(kprof_metric_info, 32);
KPROF_PIN(kprof_metric_info, size, 0);
KPROF_PIN(kprof_metric_info, name, 8);
KPROF_PIN(kprof_metric_info, unit, 16);
KPROF_PIN(kprof_metric_info, description, 24);

KPROF_PIN_SIZE(kprof_occupancy_query, 40);
KPROF_PIN(kprof_occupancy_query, size, 0);
KPROF_PIN(kprof_occupancy_query, block, 8);
KPROF_PIN(kprof_occupancy_query, registers, 20);
KPROF_PIN(kprof_occupancy_query, shared_memory, 24);
KPROF_PIN(kprof_occupancy_query, grid, 28);

KPROF_PIN_SIZE(kprof_finding, 48);
KPROF_PIN(kprof_finding, size, 0);
KPROF_PIN(kprof_finding, id, 8);
KPROF_PIN(kprof_finding, message, 16);
KPROF_PIN(kprof_finding, advice, 24);
KPROF_PIN(kprof_finding, figures, 32);
KPROF_PIN(kprof_finding, figures_count, 40);

KPROF_PIN_SIZE(kprof_kernel_count, 48);
KPROF_PIN(kprof_kernel_count, size, 0);
KPROF_PIN(kprof_kernel_count, kernel, 8);
KPROF_PIN(kprof_kernel_count, grid, 16);
KPROF_PIN(kprof_kernel_count, block, 28);
KPROF_PIN(kprof_kernel_count, count, 40);

KPROF_PIN_SIZE(kprof_launch_info, 64);
KPROF_PIN(kprof_launch_info, size, 0);
KPROF_PIN(kprof_launch_info, kernel, 8);
KPROF_PIN(kprof_launch_info, id, 16);
KPROF_PIN(kprof_launch_info, occurrence, 24);
KPROF_PIN(kprof_launch_info, stream, 32);
KPROF_PIN(kprof_launch_info, grid, 36);
KPROF_PIN(kprof_launch_info, block, 48);

KPROF_PIN_SIZE(kprof_span, 16);
KPROF_PIN(kprof_span, start, 0);
KPROF_PIN(kprof_span, end, 8);

KPROF_PIN_SIZE(kprof_stats, 56);
KPROF_PIN(kprof_stats, size, 0);
KPROF_PIN(kprof_stats, samples, 8);
KPROF_PIN(kprof_stats, samples_count, 16);
KPROF_PIN(kprof_stats, median, 24);
KPROF_PIN(kprof_stats, min, 32);
KPROF_PIN(kprof_stats, max, 40);
KPROF_PIN(kprof_stats, spread, 48);

KPROF_PIN_SIZE(kprof_producer, 24);
KPROF_PIN(kprof_producer, size, 0);
KPROF_PIN(kprof_producer, kprof, 8);
KPROF_PIN(kprof_producer, cupti, 16);
KPROF_PIN(kprof_producer, driver, 20);

KPROF_PIN_SIZE(kprof_run, 64);
KPROF_PIN(kprof_run, size, 0);
KPROF_PIN(kprof_run, program, 8);
KPROF_PIN(kprof_run, started, 16);
KPROF_PIN(kprof_run, host, 24);
KPROF_PIN(kprof_run, mode, 32);
KPROF_PIN(kprof_run, rank, 36);
KPROF_PIN(kprof_run, complete, 40);
KPROF_PIN(kprof_run, labels, 48);
KPROF_PIN(kprof_run, labels_count, 56);

KPROF_PIN_SIZE(kprof_device, 80);
KPROF_PIN(kprof_device, size, 0);
KPROF_PIN(kprof_device, index, 8);
KPROF_PIN(kprof_device, rank, 12);
KPROF_PIN(kprof_device, name, 16);
KPROF_PIN(kprof_device, chip, 24);
KPROF_PIN(kprof_device, compute_major, 32);
KPROF_PIN(kprof_device, compute_minor, 36);
KPROF_PIN(kprof_device, sm_count, 40);
KPROF_PIN(kprof_device, max_threads_per_sm, 44);
KPROF_PIN(kprof_device, max_blocks_per_sm, 48);
KPROF_PIN(kprof_device, registers_per_sm, 52);
KPROF_PIN(kprof_device, shared_memory_per_sm, 56);
KPROF_PIN(kprof_device, reserved_shared_memory_per_block, 60);
KPROF_PIN(kprof_device, l2_bytes, 64);
KPROF_PIN(kprof_device, memory_bytes, 72);

KPROF_PIN_SIZE(kprof_curve_sample, 24);
KPROF_PIN(kprof_curve_sample, span, 0);
KPROF_PIN(kprof_curve_sample, value, 16);

KPROF_PIN_SIZE(kprof_curve, 40);
KPROF_PIN(kprof_curve, size, 0);
KPROF_PIN(kprof_curve, metric, 8);
KPROF_PIN(kprof_curve, device, 16);
KPROF_PIN(kprof_curve, rank, 20);
KPROF_PIN(kprof_curve, samples, 24);
KPROF_PIN(kprof_curve, samples_count, 32);
