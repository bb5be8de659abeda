#ifndef KPROF_C_ENUMS_H
#define KPROF_C_ENUMS_H

#include "kprof/c/base.h"

KPROF_C_BEGIN

typedef int32_t kprof_mode;
enum { KPROF_MODE_RANGES = 0, KPROF_MODE_KERNELS = 1, KPROF_MODE_TIMELINE = 2, KPROF_MODE_SOURCE = 3 };

typedef int32_t kprof_replay;
enum {
  KPROF_REPLAY_NONE = 0,
  KPROF_REPLAY_LOOP = 1,
  KPROF_REPLAY_APPLICATION = 2,
  KPROF_REPLAY_MEASURE = 3,
  KPROF_REPLAY_KERNEL = 4
};

typedef int32_t kprof_cache;
enum { KPROF_CACHE_UNCONTROLLED = 0, KPROF_CACHE_COLD = 1, KPROF_CACHE_WARM = 2 };

typedef int32_t kprof_kind;
enum {
  KPROF_KIND_RANGE = 0,
  KPROF_KIND_KERNEL = 1,
  KPROF_KIND_GRAPH = 2,
  KPROF_KIND_COPY = 3,
  KPROF_KIND_MEMSET = 4
};

/* A record's status. A call's is a kprof_result. */
typedef int32_t kprof_status;
enum {
  KPROF_STATUS_OK = 0,
  KPROF_STATUS_INCOMPLETE = 1,
  KPROF_STATUS_UNSTABLE = 2,
  KPROF_STATUS_SUSPECT = 3,
  KPROF_STATUS_EMPTY = 4,
  KPROF_STATUS_LAUNCH_FAILED = 5,
  KPROF_STATUS_UNAVAILABLE = 6,
  KPROF_STATUS_REJECTED = 7
};

typedef int32_t kprof_stopped_by;
enum {
  KPROF_STOPPED_BY_REPEATS = 0,
  KPROF_STOPPED_BY_PRECISION = 1,
  KPROF_STOPPED_BY_TIME_LIMIT = 2,
  KPROF_STOPPED_BY_SLOWER = 3
};

typedef int32_t kprof_mark;
enum {
  KPROF_MARK_SHARED = 1,
  KPROF_MARK_SUMMED = 2,
  KPROF_MARK_OVERLAPPED = 4,
  KPROF_MARK_UNDERSAMPLED = 8,
  KPROF_MARK_BORROWED = 16,
  KPROF_MARK_GRAPH_NODE = 32
};

/* The enumerator's name, as reports spell it. Null for a number that is no enumerator. */
KPROF_API const char* kprof_mode_to_string(kprof_mode mode);
KPROF_API const char* kprof_replay_to_string(kprof_replay replay);
KPROF_API const char* kprof_cache_to_string(kprof_cache cache);
KPROF_API const char* kprof_kind_to_string(kprof_kind kind);
KPROF_API const char* kprof_status_to_string(kprof_status status);
KPROF_API const char* kprof_stopped_by_to_string(kprof_stopped_by rule);
KPROF_API const char* kprof_mark_to_string(kprof_mark mark);

KPROF_C_END

#endif
