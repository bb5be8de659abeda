#pragma once

// The whole C++ API. A file that only marks ranges compiles faster with <kprof/range.hpp>.

#include "kprof/annotate.hpp"
#include "kprof/compare.hpp"
#include "kprof/diff.hpp"
#include "kprof/doctor.hpp"
#include "kprof/error.hpp"
#include "kprof/filter.hpp"
#include "kprof/format.hpp"
#include "kprof/format_options.hpp"
#include "kprof/inspect.hpp"
#include "kprof/measurement.hpp"
#include "kprof/metric_set.hpp"
#include "kprof/occupancy.hpp"
#include "kprof/options.hpp"
#include "kprof/range.hpp"
#include "kprof/record.hpp"
#include "kprof/report.hpp"
#include "kprof/session.hpp"
#include "kprof/sweep.hpp"
#include "kprof/table.hpp"
#include "kprof/version.h"
