/* CUPTI opens NVPERF with RTLD_DEEPBIND, and a sanitizer's runtime ends a process that does so. Linked into a
   sanitized program, this takes the place of the runtime's weak dlopen and drops the flag. */
#define _GNU_SOURCE
#include <dlfcn.h>

void* __interceptor_dlopen(const char* file, int flags);

void* dlopen(const char* file, int flags) { return __interceptor_dlopen(file, flags & ~RTLD_DEEPBIND); }
