#ifndef KPROF_C_FILTER_H
#define KPROF_C_FILTER_H

#include "kprof/c/launch.h"

KPROF_C_BEGIN

typedef int32_t kprof_name_base;
enum { KPROF_NAME_BASE_FUNCTION = 0, KPROF_NAME_BASE_DEMANGLED = 1, KPROF_NAME_BASE_MANGLED = 2 };

typedef int32_t kprof_count_per;
enum { KPROF_COUNT_PER_SESSION = 0, KPROF_COUNT_PER_DEVICE = 1, KPROF_COUNT_PER_CONFIG = 2 };

/* Runs inside the launch call, so it must not call CUDA or kprof. */
typedef bool (*kprof_predicate)(const kprof_launch* launch, void* user);

/* Picks launches. A pattern is a whole name, or `regex:E`. */
typedef struct kprof_kernel_filter kprof_kernel_filter;

KPROF_API kprof_result kprof_kernel_filter_create(kprof_kernel_filter** filter);
KPROF_API void kprof_kernel_filter_destroy(kprof_kernel_filter* filter);

KPROF_API kprof_result kprof_kernel_filter_name(kprof_kernel_filter* filter, const char* pattern);
KPROF_API kprof_result kprof_kernel_filter_regex(kprof_kernel_filter* filter, const char* expression);
KPROF_API kprof_result kprof_kernel_filter_exclude(kprof_kernel_filter* filter, const char* pattern);
KPROF_API kprof_result kprof_kernel_filter_name_base(kprof_kernel_filter* filter, kprof_name_base base);
KPROF_API kprof_result kprof_kernel_filter_invocations(kprof_kernel_filter* filter, const char* list);
KPROF_API kprof_result kprof_kernel_filter_device(kprof_kernel_filter* filter, int index);
KPROF_API kprof_result kprof_kernel_filter_stream(kprof_kernel_filter* filter, uint32_t id);
KPROF_API kprof_result kprof_kernel_filter_inside(kprof_kernel_filter* filter, const char* pattern);
KPROF_API kprof_result kprof_kernel_filter_min_grid_size(kprof_kernel_filter* filter, uint64_t blocks);
/* `user` may be null. It must outlive every session that is given this filter. */
KPROF_API kprof_result kprof_kernel_filter_where(kprof_kernel_filter* filter, kprof_predicate predicate,
                                                 void* user);
KPROF_API kprof_result kprof_kernel_filter_graphs(kprof_kernel_filter* filter, bool include);
KPROF_API kprof_result kprof_kernel_filter_skip_before_match(kprof_kernel_filter* filter, uint64_t launches);
KPROF_API kprof_result kprof_kernel_filter_skip(kprof_kernel_filter* filter, uint64_t launches);
KPROF_API kprof_result kprof_kernel_filter_count(kprof_kernel_filter* filter, uint64_t launches);
KPROF_API kprof_result kprof_kernel_filter_count_per(kprof_kernel_filter* filter, kprof_count_per scope);
KPROF_API kprof_result kprof_kernel_filter_set(kprof_kernel_filter* filter, const char* option,
                                               const char* value);

/* Picks ranges. */
typedef struct kprof_range_filter kprof_range_filter;

KPROF_API kprof_result kprof_range_filter_create(kprof_range_filter** filter);
KPROF_API void kprof_range_filter_destroy(kprof_range_filter* filter);

KPROF_API kprof_result kprof_range_filter_name(kprof_range_filter* filter, const char* pattern);
KPROF_API kprof_result kprof_range_filter_exclude(kprof_range_filter* filter, const char* pattern);
KPROF_API kprof_result kprof_range_filter_skip(kprof_range_filter* filter, uint64_t entries);
KPROF_API kprof_result kprof_range_filter_count(kprof_range_filter* filter, uint64_t entries);
KPROF_API kprof_result kprof_range_filter_set(kprof_range_filter* filter, const char* option,
                                              const char* value);

KPROF_C_END

#endif
