#include "store/json_tables.hpp"

#include <array>
#include <cmath>

#include "base/text/strings.hpp"
#include "kprof/error.hpp"

namespace kprof::store {
namespace {

using model::Table;

// In the order of Table::Column::cells.
constexpr std::array<const char*, 3> column_types{"integers", "numbers", "texts"};

void write_cell(io::JsonText& json, std::int64_t cell) { json.integer(cell); }
void write_cell(io::JsonText& json, double cell) {
  std::isfinite(cell) ? json.number(cell) : json.literal("null");
}
void write_cell(io::JsonText& json, const std::string& cell) { json.string(cell); }

template <class Cells, class Read>
Table::Column read_cells(io::JsonValue column, const char* type, Read read) {
  Cells cells;
  for (const io::JsonValue cell : column[type].elements()) cells.push_back((cell.*read)());
  return {std::string(column.key()), std::move(cells)};
}

Table::Column read_column(io::JsonValue column) {
  if (column["integers"]) return read_cells<Table::Integers>(column, "integers", &io::JsonValue::time);
  if (column["numbers"]) return read_cells<Table::Numbers>(column, "numbers", &io::JsonValue::number);
  if (column["texts"]) return read_cells<Table::Texts>(column, "texts", &io::JsonValue::string);
  column.refuse(R"(a column of "integers", "numbers" or "texts")");
}

}  // namespace

void write_tables(io::JsonText& json, const std::vector<Table>& tables) {
  json.open('{');
  for (const Table& table : tables) {
    json.key(table.name).open('{');
    for (const Table::Column& column : table.columns) {
      json.key(column.name).open('{').key(column_types.at(column.cells.index())).open('[');
      std::visit(
          [&](const auto& cells) {
            for (const auto& cell : cells) write_cell(json, cell);
          },
          column.cells);
      json.close(']').close('}');
    }
    json.close('}');
  }
  json.close('}');
}

std::vector<Table> read_tables(io::JsonValue tables) {
  std::vector<Table> all;
  for (const io::JsonValue entry : tables.members()) {
    Table& table = all.emplace_back(Table{std::string(entry.key()), {}});
    for (const io::JsonValue column : entry.members()) {
      table.columns.push_back(read_column(column));
      if (table.columns.back().size() != table.columns.front().size()) {
        throw Error("in the table " + text::quote(table.name) + ", the columns " +
                    text::quote(table.columns.front().name) + " and " + text::quote(column.key()) +
                    " differ in length");
      }
    }
  }
  return all;
}

}  // namespace kprof::store
