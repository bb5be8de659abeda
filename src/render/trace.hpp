#pragma once

#include <iosfwd>

#include "kprof/report.hpp"

namespace kprof::render {

/// Chrome's trace JSON: a process per GPU, a track per stream, ranges as slices, curves as counters.
/// Throws Error, before it writes anything, if the report has neither spans nor curves.
void write_trace(std::ostream& out, const Report& report);

}  // namespace kprof::render
