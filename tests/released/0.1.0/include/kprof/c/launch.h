#ifndef KPROF_C_LAUNCH_H
#define KPROF_C_LAUNCH_H

#include "kprof/c/base.h"

KPROF_C_BEGIN

typedef struct kprof_dim3 {
  uint32_t x;
  uint32_t y;
  uint32_t z;
} kprof_dim3;

typedef struct kprof_kernel {
  size_t size;
  const char* mangled;
  const char* demangled;
  const char* function;
} kprof_kernel;

/* A launch as a filter's predicate sees it. It lasts only as long as the call. */
typedef struct kprof_launch {
  size_t size;
  const kprof_kernel* kernel;
  const char* const* path;
  size_t path_count;
  uint64_t id;
  int32_t device;
  uint32_t stream;
  kprof_dim3 grid;
  kprof_dim3 block;
  uint32_t dynamic_shared_memory;
} kprof_launch;

KPROF_C_END

#endif
