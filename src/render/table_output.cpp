#include "render/table_output.hpp"

#include <algorithm>
#include <cmath>
#include <ostream>

#include "base/text/strings.hpp"
#include "base/text/terminal.hpp"
#include "io/json_text.hpp"
#include "render/csv_report.hpp"
#include "render/document.hpp"

namespace kprof::render {
namespace {

using TableColumn = model::Table::Column;

constexpr std::size_t widest_table_cell = 80;

bool holds_texts(const TableColumn& column) {
  return std::holds_alternative<model::Table::Texts>(column.cells);
}

// A number that was not measured is empty.
std::string cell_text(const TableColumn& column, std::size_t row) {
  if (const auto* integers = std::get_if<model::Table::Integers>(&column.cells))
    return std::to_string((*integers)[row]);
  if (const auto* numbers = std::get_if<model::Table::Numbers>(&column.cells))
    return std::isfinite((*numbers)[row]) ? text::number((*numbers)[row]) : "";
  return std::get<model::Table::Texts>(column.cells)[row];
}

void write_table_csv(std::ostream& out, const model::Table& table) {
  std::vector<std::string> cells;
  for (const TableColumn& column : table.columns) cells.push_back(csv_text_cell(column.name));
  out << text::join(cells, ",") << '\n';
  for (std::size_t row = 0; row < table.rows(); ++row) {
    cells.clear();
    for (const TableColumn& column : table.columns)
      cells.push_back(holds_texts(column) ? csv_text_cell(cell_text(column, row)) : cell_text(column, row));
    const std::string line = text::join(cells, ",");
    out << (line.empty() ? "\"\"" : line) << '\n';  // Readers skip an empty line.
  }
}

// A list with an object for each row, as jq and pandas expect it.
void write_table_json(std::ostream& out, const model::Table& table) {
  out << '[';
  for (std::size_t row = 0; row < table.rows(); ++row) {
    std::string object;
    io::JsonText json(object);
    json.open('{');
    for (const TableColumn& column : table.columns) {
      const std::string cell = cell_text(column, row);
      json.key(column.name);
      holds_texts(column) ? json.string(cell) : json.literal(cell.empty() ? "null" : cell);
    }
    json.close('}');
    out << (row == 0 ? "\n" : ",\n") << object;
  }
  out << "\n]\n";
}

bool is_all_zero(const TableColumn& column) {
  const auto* integers = std::get_if<model::Table::Integers>(&column.cells);
  return integers != nullptr &&
         std::all_of(integers->begin(), integers->end(), [](auto n) { return n == 0; });
}

// Most stall reasons never occur in one kernel, and their columns would make the rest unreadable.
void write_table_text(Document document, const model::Table& table) {
  if (table.rows() == 0) return document.paragraph("The table " + text::quote(table.name) + " has no rows.");
  std::vector<const TableColumn*> shown;
  std::vector<io::TextTable::Column> titles;
  std::vector<std::string> zeros;
  for (const TableColumn& column : table.columns) {
    if (is_all_zero(column)) {
      zeros.push_back(column.name);
      continue;
    }
    shown.push_back(&column);
    titles.push_back({column.name, holds_texts(column) ? io::TextTable::left : io::TextTable::right});
  }
  io::TextTable aligned(titles);
  for (std::size_t row = 0; row < table.rows(); ++row) {
    std::vector<std::string> cells;
    cells.reserve(shown.size());
    for (const TableColumn* column : shown)
      cells.push_back(text::shortened(text::printable(cell_text(*column, row)), widest_table_cell));
    aligned.add(std::move(cells));
  }
  document.table(aligned);
  if (!zeros.empty()) document.paragraph("Zero in every row: " + text::join(zeros, ", ") + ".");
}

}  // namespace

void write_table(std::ostream& out, const model::Table& table, Format format) {
  switch (format) {
    case Format::text:
    case Format::table: return write_table_text({out, Document::plain}, table);
    case Format::markdown: return write_table_text({out, Document::markdown}, table);
    case Format::csv: return write_table_csv(out, table);
    case Format::json: return write_table_json(out, table);
    default: throw Error("a table can be written only as text, table, markdown, csv or json");
  }
}

}  // namespace kprof::render
