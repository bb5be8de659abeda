#pragma once

#include <iosfwd>

#include "kprof/format.hpp"
#include "model/table.hpp"

namespace kprof::render {

/// Throws Error for a format that a table cannot have.
void write_table(std::ostream& out, const model::Table& table, Format format);

}  // namespace kprof::render
