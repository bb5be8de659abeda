#ifndef KPROF_C_FORMAT_OPTIONS_H
#define KPROF_C_FORMAT_OPTIONS_H

#include "kprof/c/table.h"

KPROF_C_BEGIN

typedef struct kprof_format_options kprof_format_options;

KPROF_API kprof_result kprof_format_options_create(kprof_format_options** options);
KPROF_API void kprof_format_options_destroy(kprof_format_options* options);
/* `names` is a list with commas. */
KPROF_API kprof_result kprof_format_options_columns(kprof_format_options* options, const char* names);
KPROF_API kprof_result kprof_format_options_sort(kprof_format_options* options, const char* name);
KPROF_API kprof_result kprof_format_options_set(kprof_format_options* options, const char* option,
                                                const char* value);

/* As the functions without `_with`. The text goes to kprof_free. */
KPROF_API kprof_result kprof_report_write_with(const kprof_report* report, kprof_format format,
                                               const kprof_format_options* options, FILE* file);
KPROF_API kprof_result kprof_report_to_string_with(const kprof_report* report, kprof_format format,
                                                   const kprof_format_options* options, char** text);
KPROF_API kprof_result kprof_table_write_with(const kprof_table* table, kprof_format format,
                                              const kprof_format_options* options, FILE* file);
KPROF_API kprof_result kprof_table_to_string_with(const kprof_table* table, kprof_format format,
                                                  const kprof_format_options* options, char** text);

KPROF_C_END

#endif
