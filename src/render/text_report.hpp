#pragma once

#include <iosfwd>

#include "kprof/format.hpp"
#include "render/view/report_view.hpp"

namespace kprof::render {

/// The formats for reading: `text`, `table`, `details` and `markdown`.
void write_text(std::ostream& out, const Report& report, Format format, const ReportView& view);
void write_text(std::ostream& out, const Record& record);

}  // namespace kprof::render
