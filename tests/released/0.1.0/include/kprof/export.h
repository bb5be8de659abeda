#ifndef KPROF_EXPORT_H
#define KPROF_EXPORT_H

/* Marks what the shared library exports. Everything else is hidden. */
#define KPROF_API __attribute__((visibility("default")))

#endif
