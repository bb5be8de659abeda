/* A user's program of kprof 0.1.0, which checks what it gets. With an argument it starts no session, and only
 * launches kernels in ranges, for KPROF_* variables to select from. */
#include <kprof/kprof.h>
#include <string.h>

#include "launch.h"

#define OK(call) EXPECT((call) == KPROF_SUCCESS || !fprintf(stderr, "%s\n", kprof_last_error()))
#define SAME(a, b) (strcmp(a, b) == 0)

static void step(void) {
  const kprof_label label = {"n", "4096"};
  kprof_range* outer = kprof_range_begin_with_labels("step", &label, 1);
  {
    KPROF_RANGE("attn");
    launch("gemm", 3);
    launch("softmax", 4);
  }
  launch("gemm", 5);
  kprof_range_end(outer);
}

/* Destroys the options. */
static kprof_report* run_step(kprof_options* options) {
  kprof_session* session;
  kprof_report* report;
  OK(kprof_session_create(options, &session));
  step();
  OK(kprof_session_stop(session));
  OK(kprof_session_report(session, &report));
  kprof_session_destroy(session);
  kprof_options_destroy(options);
  return report;
}

static kprof_options* options_for(kprof_mode mode) {
  kprof_options* options;
  OK(kprof_options_create(&options));
  OK(kprof_options_mode(options, mode));
  return options;
}

static double warps_of(const kprof_report* report, const char* path) {
  const kprof_record* record;
  double warps;
  OK(kprof_report_at(report, path, &record));
  OK(kprof_record_value(record, WARPS, &warps));
  return warps;
}

static void ranges(void) {
  kprof_options* options = options_for(KPROF_MODE_RANGES);
  OK(kprof_options_output(options, "c.json"));
  OK(kprof_options_label(options, "run", "7"));
  kprof_report_destroy(run_step(options));

  kprof_report* report;
  const kprof_record* const* records;
  size_t count;
  OK(kprof_report_load("c.json", &report));
  OK(kprof_report_records(report, &records, &count));
  EXPECT(count == 2 && warps_of(report, "step/attn") == 7 && warps_of(report, "step") == 12);

  const char* const* path;
  const kprof_label* labels;
  const kprof_kernel_count* const* kernels;
  kprof_status status;
  kprof_span span;
  double value;
  OK(kprof_record_path(records[0], &path, &count));
  EXPECT(count == 2 && SAME(path[0], "step") && SAME(path[1], "attn"));
  OK(kprof_record_kernels(records[0], &kernels, &count));
  EXPECT(count == 2 && SAME(kernels[0]->kernel->function, "gemm") && kernels[0]->grid.x == 3);
  OK(kprof_record_labels(records[1], &labels, &count));
  EXPECT(count == 1 && SAME(labels[0].key, "n") && SAME(labels[0].value, "4096"));
  OK(kprof_record_status(records[1], &status));
  EXPECT(status == KPROF_STATUS_OK && SAME(kprof_status_to_string(status), "ok"));
  EXPECT(kprof_record_span(records[0], &span) == KPROF_ABSENT);
  EXPECT(kprof_record_get(records[0], "no_such_metric", &value) == KPROF_ABSENT);
  EXPECT(kprof_record_value(records[0], "no_such_metric", &value) == KPROF_ERROR);
  EXPECT(strstr(kprof_last_error(), "no_such_metric") != NULL);
  EXPECT(kprof_record_value(NULL, WARPS, &value) == KPROF_ERROR_ARGUMENT);

  const kprof_run* run;
  const kprof_device* const* devices;
  char* text;
  OK(kprof_report_run(report, &run));
  EXPECT(run->mode == KPROF_MODE_RANGES && run->complete && run->labels_count == 1 && run->rank == -1);
  OK(kprof_report_devices(report, &devices, &count));
  EXPECT(count == 1 && SAME(devices[0]->chip, "GH100") && devices[0]->compute_major == 9);
  OK(kprof_report_to_string(report, KPROF_FORMAT_CSV, &text));
  EXPECT(strstr(text, "attn") != NULL);
  kprof_free(text);
  kprof_report_destroy(report);
}

static bool is_gemm(const kprof_launch* launched, void* user) {
  *(unsigned*)user += launched->grid.x;
  return SAME(launched->kernel->function, "gemm") && SAME(launched->path[0], "step");
}

static void kernels_and_timeline(void) {
  unsigned blocks_seen = 0;
  kprof_kernel_filter* filter;
  kprof_options* options = options_for(KPROF_MODE_KERNELS);
  OK(kprof_kernel_filter_create(&filter));
  OK(kprof_kernel_filter_where(filter, is_gemm, &blocks_seen));
  OK(kprof_options_filter(options, filter));
  OK(kprof_options_set(options, "metrics", "basic"));
  kprof_kernel_filter_destroy(filter);
  kprof_report* kernels = run_step(options);
  kprof_report* timeline = run_step(options_for(KPROF_MODE_TIMELINE));
  EXPECT(blocks_seen == 12 && warps_of(kernels, "step/gemm") == 5);

  kprof_annotation* joined;
  const kprof_launch_info* info;
  OK(kprof_annotate(timeline, kernels, KPROF_PAIR_BY_KEY, &joined));
  EXPECT(joined->paired == 2 && warps_of(joined->report, "attn/gemm") == 3);
  EXPECT(joined->unpaired_timeline_count == 1 &&
         joined->unpaired_timeline[0]->reason == KPROF_MISMATCH_KERNEL);
  OK(kprof_record_launch(joined->unpaired_timeline[0]->record, &info));
  EXPECT(info->id == 1 && info->occurrence == 1 && info->grid.x == 4 && info->block.x == 32);
  kprof_free(joined);
  kprof_report_destroy(kernels);
  kprof_report_destroy(timeline);
}

static int work(void* warps) {
  if (warps != NULL) launch("gemm", *(unsigned*)warps);
  return warps == NULL;
}

static kprof_report* measure(kprof_session* session, unsigned warps) {
  kprof_measure_options* options;
  kprof_record* record;
  const kprof_stats* stats;
  kprof_report* report;
  OK(kprof_measure_options_create(&options));
  OK(kprof_measure_options_repeats(options, 3));
  OK(kprof_session_measure(session, "gemm", work, &warps, options, &record));
  OK(kprof_record_stats(record, WARPS, &stats));
  EXPECT(stats->samples_count == 3 && stats->median == warps && stats->spread == 0);
  kprof_record_destroy(record);
  kprof_measure_options_destroy(options);
  OK(kprof_session_take_report(session, &report));
  return report;
}

static void measurements(void) {
  kprof_session* session;
  OK(kprof_session_create(NULL, &session));
  kprof_report* small = measure(session, 1000);
  kprof_report* large = measure(session, 4000);
  EXPECT(kprof_session_measure(session, "gives up", work, NULL, NULL, NULL) == KPROF_ERROR_ABORTED);
  kprof_session_destroy(session);

  kprof_comparison* comparison;
  const kprof_record_comparison* const* pairs;
  size_t count;
  bool passed;
  OK(kprof_compare(small, large, NULL, &comparison));
  OK(kprof_comparison_passed(comparison, &passed));
  OK(kprof_comparison_records(comparison, &pairs, &count));
  EXPECT(!passed && count == 1 && pairs[0]->verdict == KPROF_VERDICT_REGRESSED &&
         SAME(pairs[0]->name, "gemm"));
  kprof_comparison_destroy(comparison);
  kprof_report_destroy(small);
  kprof_report_destroy(large);
}

static void without_a_gpu(void) {
  kprof_metric_set* set;
  kprof_plan* plan;
  OK(kprof_metric_set_create("basic", &set));
  OK(kprof_metric_set_plan(set, "h100", &plan));
  EXPECT(SAME(plan->chip, "GH100") && plan->passes > 1 && plan->metrics_count > plan->one_pass_count);
  kprof_free(plan);
  kprof_metric_set_destroy(set);

  /* 48 registers leave room for 20 blocks of two warps, of the 64 warps that an SM holds. */
  const kprof_occupancy_query query = {.size = sizeof query, .block = {.x = 64}, .registers = 48};
  kprof_device* limits;
  kprof_record* record;
  double percent;
  OK(kprof_device_limits("7.0", 80, &limits));
  kprof_device own = *limits;
  own.size = sizeof own;
  OK(kprof_occupancy(&own, &query, &record));
  OK(kprof_record_value(record, "sm__maximum_warps_per_active_cycle_pct", &percent));
  EXPECT(percent == 62.5);
  kprof_record_destroy(record);
  kprof_free(limits);
}

int main(int argc, char** argv) {
  (void)argv;
  start_cuda();
  if (argc > 1) {
    for (int i = 0; i < 3; ++i) step();
    return 0;
  }
  ranges();
  kernels_and_timeline();
  measurements();
  without_a_gpu();
  puts("finished");
  return 0;
}
