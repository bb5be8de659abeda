#ifndef KPROF_C_DOCTOR_H
#define KPROF_C_DOCTOR_H

#include "kprof/c/base.h"

KPROF_C_BEGIN

typedef int32_t kprof_health;
enum {
  KPROF_HEALTH_RUNNING = 0,
  KPROF_HEALTH_OK = 1,
  KPROF_HEALTH_WARNING = 2,
  KPROF_HEALTH_FAILED = 3,
  KPROF_HEALTH_SKIPPED = 4
};
/* Null for a number that is no enumerator. */
KPROF_API const char* kprof_health_to_string(kprof_health health);

/* One check of kprof_doctor. It lasts only as long as the observer's call. */
typedef struct kprof_checkup {
  size_t size;
  const char* name;
  int32_t device; /* -1 unless it is a check of one GPU. */
  kprof_health health;
  const char* detail;
  const kprof_diagnostic* trouble; /* Null but for a warning or a failure. */
} kprof_checkup;

/* Returns zero to go on. Anything else ends kprof_doctor with KPROF_ERROR_ABORTED. */
typedef int (*kprof_observer)(const kprof_checkup* checkup, void* user);

/* Checks whether kprof can measure here. It runs in this process, and initialises CUDA. A failed check is no
 * failure of the call. `user` may be null. */
KPROF_API kprof_result kprof_doctor(kprof_observer observe, void* user, bool* healthy);

KPROF_C_END

#endif
