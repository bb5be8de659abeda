/* The whole C API (C99). It mirrors the C++ one: `Record::findings` is `kprof_record_findings`, and the C++
 * header of the same name says what each function does. kprof/c/base.h states the rules that they all follow.
 */
#ifndef KPROF_KPROF_H
#define KPROF_KPROF_H

#include "kprof/c/annotate.h"
#include "kprof/c/base.h"
#include "kprof/c/compare.h"
#include "kprof/c/diff.h"
#include "kprof/c/doctor.h"
#include "kprof/c/enums.h"
#include "kprof/c/filter.h"
#include "kprof/c/format.h"
#include "kprof/c/format_options.h"
#include "kprof/c/inspect.h"
#include "kprof/c/launch.h"
#include "kprof/c/measurement.h"
#include "kprof/c/metric_set.h"
#include "kprof/c/occupancy.h"
#include "kprof/c/options.h"
#include "kprof/c/range.h"
#include "kprof/c/record.h"
#include "kprof/c/report.h"
#include "kprof/c/session.h"
#include "kprof/c/sweep.h"
#include "kprof/c/table.h"
#include "kprof/version.h"

#endif
