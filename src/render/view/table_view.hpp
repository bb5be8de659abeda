#pragma once

#include "kprof/format_options.hpp"
#include "model/table.hpp"

namespace kprof::render {

/// The table with the options' columns, in their order of rows. Throws Error for a column that it lacks.
model::Table arranged(const Table& table, const FormatOptions& options);

}  // namespace kprof::render
