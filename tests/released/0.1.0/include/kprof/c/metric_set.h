#ifndef KPROF_C_METRIC_SET_H
#define KPROF_C_METRIC_SET_H

#include "kprof/c/base.h"

KPROF_C_BEGIN

typedef struct kprof_plan_dropped {
  size_t size;
  const char* name;
  const char* reason;
} kprof_plan_dropped;

/* What a metric set comes to on one chip. */
typedef struct kprof_plan {
  size_t size;
  const char* chip;
  int32_t passes;
  const char* const* metrics;
  size_t metrics_count;
  const char* const* one_pass;
  size_t one_pass_count;
  const char* const* derived;
  size_t derived_count;
  const kprof_plan_dropped* const* dropped;
  size_t dropped_count;
} kprof_plan;

typedef struct kprof_metric_info {
  size_t size;
  const char* name;
  const char* unit;
  const char* description;
} kprof_metric_info;

/* Which counters to collect. */
typedef struct kprof_metric_set kprof_metric_set;

/* `names` is as for kprof_metric_set_add: "basic", "overview,dram__sectors_read.sum". Null gives an empty
 * set. */
KPROF_API kprof_result kprof_metric_set_create(const char* names, kprof_metric_set** set);
KPROF_API void kprof_metric_set_destroy(kprof_metric_set* set);

KPROF_API kprof_result kprof_metric_set_add(kprof_metric_set* set, const char* names);
KPROF_API kprof_result kprof_metric_set_add_set(kprof_metric_set* set, const kprof_metric_set* other);
KPROF_API kprof_result kprof_metric_set_remove(kprof_metric_set* set, const char* names);
/* `unit` may be null. */
KPROF_API kprof_result kprof_metric_set_derive(kprof_metric_set* set, const char* name,
                                               const char* expression, const char* unit);

/* These three need no GPU. Each answer goes to kprof_free. `pattern` may be null. */
KPROF_API kprof_result kprof_metric_set_plan(const kprof_metric_set* set, const char* chip,
                                             kprof_plan** plan);
KPROF_API kprof_result kprof_list_chips(const char*** chips, size_t* count);
KPROF_API kprof_result kprof_list_metrics(const char* chip, const char* pattern,
                                          const kprof_metric_info*** metrics, size_t* count);

KPROF_C_END

#endif
