#pragma once

#include "io/files.hpp"
#include "io/json_text.hpp"
#include "io/json_value.hpp"
#include "model/table.hpp"

// Tables in JSON, column by column: {"file": {"texts": [...]}, "line": {"integers": [...]}}.
namespace kprof::store {

/// A record's tables, as an object with a member for each.
void write_tables(io::JsonText& json, const std::vector<model::Table>& tables);
/// Throws Error for a column of no known type, or of another length than the first.
std::vector<model::Table> read_tables(io::JsonValue tables);

/// A report's table, as entries of its list `tables`. A long one takes several, as a curve does.
void write_table_entries(const model::Table& table, std::int64_t time_shift, const io::TextSink& take_entry);
model::Table read_table_entry(io::JsonValue entry);

}  // namespace kprof::store
