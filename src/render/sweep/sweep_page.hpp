#pragma once

#include <iosfwd>

#include "kprof/report.hpp"
#include "render/record_tree.hpp"

namespace kprof::render {

/// Writes the JSON list that page/sweeps.js plots. A point refers to its record by its position in `rows`.
void write_page_sweeps(std::ostream& out, const Report& report, const std::vector<TreeRow>& rows);

}  // namespace kprof::render
