#ifndef KPROF_C_INSPECT_H
#define KPROF_C_INSPECT_H

#include "kprof/c/report.h"

KPROF_C_BEGIN

typedef struct kprof_inspect_options kprof_inspect_options;

KPROF_API kprof_result kprof_inspect_options_create(kprof_inspect_options** options);
KPROF_API void kprof_inspect_options_destroy(kprof_inspect_options* options);
/* The options are "arch", "block_size" and "cuobjdump". */
KPROF_API kprof_result kprof_inspect_options_set(kprof_inspect_options* options, const char* option,
                                                 const char* value);

/* The registers, shared memory and local memory of each kernel in some compiled files or logs of `ptxas -v`.
 * Needs no GPU. `options` may be null. */
KPROF_API kprof_result kprof_inspect(const char* const* files, size_t count,
                                     const kprof_inspect_options* options, kprof_report** report);

KPROF_C_END

#endif
