#pragma once

#include "io/json_text.hpp"
#include "io/json_value.hpp"
#include "model/table.hpp"

// A record's tables in JSON, column by column: {"lines": {"file": {"texts": [...]}, ...}}.
namespace kprof::store {

void write_tables(io::JsonText& json, const std::vector<model::Table>& tables);
/// Throws Error for a column of no known type, or of another length than the first.
std::vector<model::Table> read_tables(io::JsonValue tables);

}  // namespace kprof::store
