#ifndef KPROF_C_COMPARE_H
#define KPROF_C_COMPARE_H

#include "kprof/c/format.h"

KPROF_C_BEGIN

typedef int32_t kprof_verdict;
enum {
  KPROF_VERDICT_UNCHANGED = 0,
  KPROF_VERDICT_IMPROVED = 1,
  KPROF_VERDICT_INCONCLUSIVE = 2,
  KPROF_VERDICT_REGRESSED = 3
};

typedef int32_t kprof_direction;
enum { KPROF_DIRECTION_LOWER = 0, KPROF_DIRECTION_HIGHER = 1, KPROF_DIRECTION_EQUAL = 2 };

typedef int32_t kprof_difference;
enum { KPROF_DIFFERENCE_GPU = 0, KPROF_DIFFERENCE_MODE = 1, KPROF_DIFFERENCE_CACHE = 2 };

/* Null for a number that is no enumerator. */
KPROF_API const char* kprof_verdict_to_string(kprof_verdict verdict);
KPROF_API const char* kprof_direction_to_string(kprof_direction direction);

/* Which metrics are gated, and how. A metric of "" stands for every gated one. */
typedef struct kprof_compare_options kprof_compare_options;

KPROF_API kprof_result kprof_compare_options_create(kprof_compare_options** options);
KPROF_API void kprof_compare_options_destroy(kprof_compare_options* options);

KPROF_API kprof_result kprof_compare_options_pair(kprof_compare_options* options, const char* old_name,
                                                  const char* new_name);
KPROF_API kprof_result kprof_compare_options_tolerance(kprof_compare_options* options, const char* metric,
                                                       double share);
KPROF_API kprof_result kprof_compare_options_floor(kprof_compare_options* options, const char* metric,
                                                   double amount);
KPROF_API kprof_result kprof_compare_options_direction(kprof_compare_options* options, const char* metric,
                                                       kprof_direction better);
KPROF_API kprof_result kprof_compare_options_ignore(kprof_compare_options* options, const char* metric);
KPROF_API kprof_result kprof_compare_options_require(kprof_compare_options* options, const char* metric);
KPROF_API kprof_result kprof_compare_options_fail_on_inconclusive(kprof_compare_options* options, bool fail);
KPROF_API kprof_result kprof_compare_options_allow_different(kprof_compare_options* options,
                                                             kprof_difference difference);
KPROF_API kprof_result kprof_compare_options_set(kprof_compare_options* options, const char* option,
                                                 const char* value);

/* One gated metric of one pair. */
typedef struct kprof_metric_comparison {
  size_t size;
  const char* metric;
  const char* unit;
  kprof_direction direction;
  double base;
  double current;
  uint64_t base_samples;
  uint64_t current_samples;
  double change; /* NaN where the baseline is zero. */
  double allowed;
  double noise;
  kprof_verdict verdict;
  const char* note;
} kprof_metric_comparison;

/* A baseline record and its successor. */
typedef struct kprof_record_comparison {
  size_t size;
  const char* name;
  const char* current_name;
  const kprof_label* labels;
  size_t labels_count;
  int32_t rank; /* -1 where there is none. */
  const char* detail;
  const uint64_t* base_ids;
  size_t base_ids_count;
  const uint64_t* current_ids;
  size_t current_ids_count;
  kprof_verdict verdict;
  const kprof_metric_comparison* const* metrics;
  size_t metrics_count;
} kprof_record_comparison;

typedef struct kprof_comparison kprof_comparison;

/* Holds a run against its baseline. A regression is no failure of the call. `options` may be null. */
KPROF_API kprof_result kprof_compare(const kprof_report* base, const kprof_report* current,
                                     const kprof_compare_options* options, kprof_comparison** comparison);
KPROF_API void kprof_comparison_destroy(kprof_comparison* comparison);

KPROF_API kprof_result kprof_comparison_passed(const kprof_comparison* comparison, bool* passed);
KPROF_API kprof_result kprof_comparison_verdict(const kprof_comparison* comparison, kprof_verdict* verdict);
KPROF_API kprof_result kprof_comparison_records(const kprof_comparison* comparison,
                                                const kprof_record_comparison* const** records,
                                                size_t* count);
KPROF_API kprof_result kprof_comparison_failures(const kprof_comparison* comparison,
                                                 const char* const** failures, size_t* count);
KPROF_API kprof_result kprof_comparison_notes(const kprof_comparison* comparison, const char* const** notes,
                                              size_t* count);

KPROF_API kprof_result kprof_comparison_write(const kprof_comparison* comparison, kprof_format format,
                                              FILE* file);
/* The text goes to kprof_free. */
KPROF_API kprof_result kprof_comparison_to_string(const kprof_comparison* comparison, kprof_format format,
                                                  char** text);

KPROF_C_END

#endif
