#pragma once

#include "kprof/annotate.hpp"

namespace kprof::analyze {

/// Whether `second` is to give `first` its source lines, rather than its counters.
bool gives_lines(const Report& first, const Report& second);

/// Puts the samples and counts of `lines` on the records of `report` that ran the same kernel in the same
/// configuration, and judges those records again. Throws Error if the two are of different builds.
Annotation join_lines(const Report& report, const Report& lines);

}  // namespace kprof::analyze
