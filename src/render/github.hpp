#pragma once

#include <iosfwd>

#include "kprof/report.hpp"

namespace kprof::render {

/// The findings as workflow commands of GitHub Actions. One that has a place is a warning on that line, and
/// the rest are notices.
void write_github(std::ostream& out, const Report& report);

}  // namespace kprof::render
