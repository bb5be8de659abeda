#pragma once

#include <iosfwd>

#include "kprof/format.hpp"

namespace kprof::render {

/// The formats for reading: `text`, `table`, `details` and `markdown`.
void write_text(std::ostream& out, const Report& report, Format format);
void write_text(std::ostream& out, const Record& record);

}  // namespace kprof::render
