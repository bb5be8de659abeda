#pragma once

#include <iosfwd>
#include <string>
#include <string_view>

#include "kprof/report.hpp"
#include "render/view/report_view.hpp"

namespace kprof::render {

/// Anyone's text as one cell, quoted where it has to be.
std::string csv_text_cell(std::string_view raw);

/// One row a record and one column a metric, in base units. No text can be taken for a formula.
void write_csv(std::ostream& out, const Report& report, const ReportView& view);

}  // namespace kprof::render
