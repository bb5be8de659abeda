#pragma once

#include "render/display_names.hpp"
#include "render/document.hpp"

namespace kprof::render {

/// The table of a report from `kprof inspect`. Unless `is_whole`, a long table keeps only the kernels that
/// most need a look.
void write_build_table(Document& document, const Report& report, const DisplayNames& names, bool is_whole);

}  // namespace kprof::render
