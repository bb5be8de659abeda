#ifndef KPROF_C_FORMAT_H
#define KPROF_C_FORMAT_H

#include <stdio.h>

#include "kprof/c/report.h"

KPROF_C_BEGIN

typedef int32_t kprof_format;
enum {
  KPROF_FORMAT_TEXT = 0,
  KPROF_FORMAT_TABLE = 1,
  KPROF_FORMAT_MARKDOWN = 2,
  KPROF_FORMAT_CSV = 3,
  KPROF_FORMAT_JSON = 4,
  KPROF_FORMAT_HTML = 5,
  KPROF_FORMAT_TRACE = 6,
  KPROF_FORMAT_DETAILS = 7,
  KPROF_FORMAT_GITHUB = 8,
  KPROF_FORMAT_JUNIT = 9 /* Only for a comparison. */
};

KPROF_API kprof_result kprof_parse_format(const char* name, kprof_format* format);

KPROF_API kprof_result kprof_report_write(const kprof_report* report, kprof_format format, FILE* file);
/* The text goes to kprof_free. */
KPROF_API kprof_result kprof_report_to_string(const kprof_report* report, kprof_format format, char** text);
KPROF_API kprof_result kprof_record_to_string(const kprof_record* record, char** text);

KPROF_C_END

#endif
