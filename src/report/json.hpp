#pragma once

#include <iosfwd>

#include "report/model.hpp"

// A report as JSON, in the shape that docs/report.schema.json describes.
namespace kprof::report {

/// Streams it, one record a line.
void write_json(std::ostream& out, const Report::Data& report);

}  // namespace kprof::report
