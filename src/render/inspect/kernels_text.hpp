#pragma once

#include "render/display_names.hpp"
#include "render/document.hpp"

namespace kprof::render {

/// A measurement's table `kernels`, if it has several rows. With one row, the sections say it all.
void write_kernels_table(Document& document, const Record& record, const DisplayNames& names);

}  // namespace kprof::render
