#ifndef KPROF_C_REPORT_H
#define KPROF_C_REPORT_H

#include "kprof/c/filter.h"
#include "kprof/c/metric_set.h"
#include "kprof/c/record.h"

KPROF_C_BEGIN

typedef struct kprof_producer {
  size_t size;
  const char* kprof;
  int32_t cupti;
  int32_t driver;
} kprof_producer;

/* Here and below, a rank is -1 where there is none. */
typedef struct kprof_run {
  size_t size;
  const char* program;
  const char* started;
  const char* host;
  kprof_mode mode;
  int32_t rank;
  bool complete;
  const kprof_label* labels;
  size_t labels_count;
} kprof_run;

typedef struct kprof_device {
  size_t size;
  int32_t index;
  int32_t rank;
  const char* name;
  const char* chip;
  int32_t compute_major;
  int32_t compute_minor;
  int32_t sm_count;
  int32_t max_threads_per_sm;
  int32_t max_blocks_per_sm;
  int32_t registers_per_sm;
  int32_t shared_memory_per_sm;
  int32_t reserved_shared_memory_per_block;
  int64_t l2_bytes;
  int64_t memory_bytes;
} kprof_device;

typedef struct kprof_curve_sample {
  kprof_span span;
  double value;
} kprof_curve_sample;

typedef struct kprof_curve {
  size_t size;
  const char* metric;
  int32_t device;
  int32_t rank;
  const kprof_curve_sample* samples;
  size_t samples_count;
} kprof_curve;

/* What a session measured. */
typedef struct kprof_report kprof_report;

KPROF_API kprof_result kprof_report_load(const char* path, kprof_report** report);
KPROF_API kprof_result kprof_report_parse(const char* text, size_t length, kprof_report** report);
KPROF_API kprof_result kprof_report_merge(const kprof_report* const* reports, size_t count,
                                          kprof_report** merged);
KPROF_API kprof_result kprof_report_select(const kprof_report* report, const kprof_kernel_filter* filter,
                                           kprof_report** selected);
KPROF_API kprof_result kprof_report_copy(const kprof_report* report, kprof_report** copy);
KPROF_API void kprof_report_destroy(kprof_report* report);

KPROF_API kprof_result kprof_report_save(const kprof_report* report, const char* path);

KPROF_API kprof_result kprof_report_records(const kprof_report* report, const kprof_record* const** records,
                                            size_t* count);
KPROF_API kprof_result kprof_report_find_all(const kprof_report* report, const char* path,
                                             const kprof_record* const** records, size_t* count);
/* Fails unless exactly one record has this path, or this name in a table: `sgemm{tile=64}`. */
KPROF_API kprof_result kprof_report_at(const kprof_report* report, const char* path,
                                       const kprof_record** record);

KPROF_API kprof_result kprof_report_diagnostics(const kprof_report* report,
                                                const kprof_diagnostic* const** diagnostics, size_t* count);
KPROF_API kprof_result kprof_report_producer(const kprof_report* report, const kprof_producer** producer);
KPROF_API kprof_result kprof_report_run(const kprof_report* report, const kprof_run** run);
KPROF_API kprof_result kprof_report_devices(const kprof_report* report, const kprof_device* const** devices,
                                            size_t* count);
KPROF_API kprof_result kprof_report_metrics(const kprof_report* report,
                                            const kprof_metric_info* const** metrics, size_t* count);
KPROF_API kprof_result kprof_report_curves(const kprof_report* report, const kprof_curve* const** curves,
                                           size_t* count);

KPROF_C_END

#endif
