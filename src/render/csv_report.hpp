#pragma once

#include <iosfwd>

#include "kprof/report.hpp"

namespace kprof::render {

/// One row a record and one column a metric, in base units. No text can be taken for a formula.
void write_csv(std::ostream& out, const Report& report);

}  // namespace kprof::render
