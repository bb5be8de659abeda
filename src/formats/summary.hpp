#pragma once

#include "formats/display_names.hpp"
#include "formats/document.hpp"
#include "kprof/report.hpp"

namespace kprof::formats {

/// A long report in a page: totals for each range and each kernel, and the findings of the costliest.
void write_summary(Document& document, const Report& report, const DisplayNames& names);

}  // namespace kprof::formats
