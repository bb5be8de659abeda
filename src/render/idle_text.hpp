#pragma once

#include "kprof/report.hpp"
#include "render/display_names.hpp"
#include "render/document.hpp"

namespace kprof::render {

/// Writes why the GPUs idled: the time of each cause, and the longest gaps. Nothing unless the report has the
/// host's calls.
void write_idle_time(Document& document, const Report& report, const DisplayNames& names);

}  // namespace kprof::render
