#ifndef KPROF_C_RANGE_H
#define KPROF_C_RANGE_H

#include "kprof/c/base.h"

KPROF_C_BEGIN

typedef struct kprof_range kprof_range;

/* Opens a range. It is null where nothing listens, which kprof_range_end accepts, so there is nothing to
 * check. A null name, key or value also gives null, and sets kprof_last_error. */
KPROF_API kprof_range* kprof_range_begin(const char* name);
KPROF_API kprof_range* kprof_range_begin_with_labels(const char* name, const kprof_label* labels,
                                                     size_t count);
/* For tasks that take turns on one thread, such as coroutines and fibres. `parent` is the id of the task's
 * innermost open range, or 0. The new range goes inside that range, or inside the thread's innermost ordinary
 * range if that opened later. It never goes inside another task's range. */
KPROF_API kprof_range* kprof_range_begin_in_task(uint64_t parent, const char* name, const kprof_label* labels,
                                                 size_t count);
/* An id that no other range of this process has, and that stays safe to use after the range ends. 0 for null.
 */
KPROF_API uint64_t kprof_range_id(const kprof_range* range);
/* Ends and releases it. Ranges may end in any order and on any thread. */
KPROF_API void kprof_range_end(kprof_range* range);

/* A range that lasts to the end of the enclosing block. Defining KPROF_DISABLE compiles it out. C++ has its
 * own in kprof/range.hpp. */
#if !defined(__cplusplus) && defined(KPROF_DISABLE)
#define KPROF_RANGE(name) ((void)0)
#elif !defined(__cplusplus)
static inline void kprof_detail_leave(kprof_range* const* range) { kprof_range_end(*range); }
#define KPROF_DETAIL_PASTE(a, b) a##b
#define KPROF_DETAIL_NAME(line) KPROF_DETAIL_PASTE(kprof_range_, line)
#define KPROF_RANGE(name)                                                                               \
  __attribute__((cleanup(kprof_detail_leave), unused)) kprof_range* const KPROF_DETAIL_NAME(__LINE__) = \
      kprof_range_begin(name)
#endif

KPROF_C_END

#endif
