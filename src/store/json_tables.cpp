#include "store/json_tables.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text/strings.hpp"
#include "kprof/error.hpp"

namespace kprof::store {
namespace {

// In the order of model::Table::Column::cells.
constexpr std::array<const char*, 3> column_types{"integers", "numbers", "texts"};

void write_cell(io::JsonText& json, std::int64_t cell) { json.integer(cell); }
void write_cell(io::JsonText& json, double cell) { json.number_or_null(cell); }
void write_cell(io::JsonText& json, const std::string& cell) { json.string(cell); }

template <class Cells, class Read>
model::Table::Column read_cells(io::JsonValue column, const char* type, Read read) {
  Cells cells;
  for (const io::JsonValue cell : column[type].elements()) cells.push_back((cell.*read)());
  return {std::string(column.key()), std::move(cells)};
}

model::Table::Column read_column(io::JsonValue column) {
  if (column["integers"]) return read_cells<model::Table::Integers>(column, "integers", &io::JsonValue::time);
  if (column["numbers"]) return read_cells<model::Table::Numbers>(column, "numbers", &io::JsonValue::number);
  if (column["texts"]) return read_cells<model::Table::Texts>(column, "texts", &io::JsonValue::string);
  column.refuse(R"(a column of "integers", "numbers" or "texts")");
}

void write_rows(io::JsonText& json, const model::Table& table, std::size_t first, std::size_t last,
                std::int64_t time_shift) {
  json.open('{');
  for (const model::Table::Column& column : table.columns) {
    json.key(column.name).open('{').key(column_types.at(column.cells.index())).open('[');
    const bool holds_times = column.name == "start" || column.name == "end";
    const auto* times = holds_times ? std::get_if<model::Table::Integers>(&column.cells) : nullptr;
    for (std::size_t row = first; row < last; ++row) {
      if (times != nullptr) write_cell(json, (*times)[row] + time_shift);
      if (times == nullptr)
        std::visit([&](const auto& cells) { write_cell(json, cells[row]); }, column.cells);
    }
    json.close(']').close('}');
  }
  json.close('}');
}

model::Table read_columns(std::string name, io::JsonValue columns) {
  model::Table table{std::move(name), {}};
  for (const io::JsonValue column : columns.members()) {
    table.columns.push_back(read_column(column));
    if (table.columns.back().size() != table.rows()) {
      throw Error("in the table " + text::quote(table.name) + ", the columns " +
                  text::quote(table.columns.front().name) + " and " + text::quote(column.key()) +
                  " differ in length");
    }
  }
  return table;
}

}  // namespace

void write_tables(io::JsonText& json, const std::vector<model::Table>& tables) {
  json.open('{');
  for (const model::Table& table : tables) write_rows(json.key(table.name), table, 0, table.rows(), 0);
  json.close('}');
}

std::vector<model::Table> read_tables(io::JsonValue tables) {
  std::vector<model::Table> all;
  for (const io::JsonValue entry : tables.members())
    all.push_back(read_columns(std::string(entry.key()), entry));
  return all;
}

void write_table_entries(const model::Table& table, std::int64_t time_shift, const io::TextSink& take_entry) {
  constexpr std::size_t rows_per_entry = 20'000;
  for (std::size_t first = 0; first < table.rows(); first += rows_per_entry) {
    std::string entry;
    io::JsonText json(entry);
    json.open('{').key("name").string(table.name).key("columns");
    write_rows(json, table, first, std::min(first + rows_per_entry, table.rows()), time_shift);
    json.close('}');
    take_entry(entry);
  }
}

model::Table read_table_entry(io::JsonValue entry) {
  return read_columns(entry["name"].string(), entry["columns"]);
}

}  // namespace kprof::store
