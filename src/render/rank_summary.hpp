#pragma once

#include "kprof/report.hpp"
#include "render/display_names.hpp"
#include "render/document.hpp"

namespace kprof::render {

/// For each range and each kernel that several ranks have, writes its total time on the fastest, the median
/// and the slowest of them. Writes nothing for the report of one process.
void write_rank_summary(Document& document, const Report& report, const DisplayNames& names);

}  // namespace kprof::render
