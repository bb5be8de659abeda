#ifndef KPROF_C_MEASUREMENT_H
#define KPROF_C_MEASUREMENT_H

#include "kprof/c/enums.h"

KPROF_C_BEGIN

/* Returns zero to go on. Anything else ends kprof_session_measure with KPROF_ERROR_ABORTED. */
typedef int (*kprof_callback)(void* user);

/* How kprof_session_measure runs its callback. */
typedef struct kprof_measure_options kprof_measure_options;

KPROF_API kprof_result kprof_measure_options_create(kprof_measure_options** options);
KPROF_API void kprof_measure_options_destroy(kprof_measure_options* options);

KPROF_API kprof_result kprof_measure_options_warmup(kprof_measure_options* options, int runs);
KPROF_API kprof_result kprof_measure_options_repeats(kprof_measure_options* options, int samples);
/* `user` may be null. */
KPROF_API kprof_result kprof_measure_options_setup(kprof_measure_options* options, kprof_callback callback,
                                                   void* user);
KPROF_API kprof_result kprof_measure_options_cache(kprof_measure_options* options, kprof_cache cache);
KPROF_API kprof_result kprof_measure_options_restore_memory(kprof_measure_options* options, bool restore);
KPROF_API kprof_result kprof_measure_options_timed(kprof_measure_options* options, bool trace);
KPROF_API kprof_result kprof_measure_options_bytes(kprof_measure_options* options, double count);
KPROF_API kprof_result kprof_measure_options_flops(kprof_measure_options* options, double count);
KPROF_API kprof_result kprof_measure_options_label(kprof_measure_options* options, const char* key,
                                                   const char* value);
KPROF_API kprof_result kprof_measure_options_set(kprof_measure_options* options, const char* option,
                                                 const char* value);

KPROF_C_END

#endif
