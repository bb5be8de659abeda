// A Listing as a record's tables, and back.

#include <algorithm>
#include <set>

#include "analyze/findings/stalls.hpp"
#include "analyze/source/hot_spots.hpp"
#include "analyze/source/listing.hpp"
#include "base/text/settings.hpp"

namespace kprof::analyze {
namespace {

using Integers = model::Table::Integers;
using Texts = model::Table::Texts;

constexpr std::array listing_table_names = {"lines", "instructions", "functions", "source_files", "source"};

// Fills a table cell by cell. Its columns are in the order of the first row's cells.
class RowWriter {
 public:
  explicit RowWriter(std::string name) : table_{std::move(name), {}} {}

  RowWriter& row() {
    next_ = 0;
    return *this;
  }
  RowWriter& cell(const std::string& column, std::int64_t value) { return put<Integers>(column, value); }
  RowWriter& cell(const std::string& column, const std::string& value) { return put<Texts>(column, value); }
  model::Table finish() { return std::move(table_); }

 private:
  template <class Cells>
  RowWriter& put(const std::string& column, const typename Cells::value_type& value) {
    if (next_ == table_.columns.size()) table_.columns.push_back({column, Cells()});
    std::get<Cells>(table_.columns[next_++].cells).push_back(value);
    return *this;
  }

  model::Table table_;
  std::size_t next_ = 0;
};

// The columns of figures. Only what was measured has one. With samples, every reason that kprof knows has
// one, so that a program can ask for any of them.
class FigureColumns {
 public:
  explicit FigureColumns(const InstructionFigures& total) {
    for (const auto& [reason, samples] : total.stalls) reasons_.insert(reason);
    if (!reasons_.empty()) {
      for (const Stall& stall : stall_table) reasons_.emplace(sampled_name(stall));
    }
    for (const char* name : count_names) {
      if (total.counts.count(name) != 0) counts_.emplace_back(name);
    }
  }

  void write(const InstructionFigures& figures, RowWriter& row) const {
    if (!reasons_.empty()) row.cell("samples", figures.samples());
    for (const std::string& reason : reasons_) row.cell(reason, figures.stall(reason));
    for (const std::string& name : counts_) row.cell(name, figures.count(name));
  }

 private:
  std::set<std::string> reasons_;
  std::vector<std::string> counts_;
};

model::Table lines_table(const Listing& listing, const FigureColumns& columns) {
  std::map<std::pair<std::string, std::int64_t>, InstructionFigures> by_line;
  for (const Listing::Function& function : listing.functions) {
    for (const auto& [offset, instruction] : function.instructions)
      by_line[{instruction.file, instruction.line}].add(instruction.figures);
  }
  std::vector<std::pair<std::pair<std::string, std::int64_t>, InstructionFigures>> lines(by_line.begin(),
                                                                                         by_line.end());
  std::stable_sort(lines.begin(), lines.end(),
                   [](auto& a, auto& b) { return is_hotter(a.second, b.second); });
  RowWriter table("lines");
  for (const auto& [place, figures] : lines)
    columns.write(figures, table.row().cell("file", place.first).cell("line", place.second));
  return table.finish();
}

bool has_sass(const Listing::Function& function) {
  return std::any_of(function.instructions.begin(), function.instructions.end(),
                     [](auto& entry) { return !entry.second.sass.empty(); });
}

void write_code_tables(const Listing& listing, std::vector<model::Table>& tables) {
  const FigureColumns columns(listing.total());
  const bool with_sass = std::any_of(listing.functions.begin(), listing.functions.end(), has_sass);
  const std::vector<std::string> names = listing.function_names();
  RowWriter instructions("instructions");
  RowWriter functions("functions");
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Listing::Function& function = listing.functions[i];
    functions.row().cell("function", names[i]).cell("symbol", function.symbol);
    functions.cell("architecture", function.architecture).cell("code_hash", function.code_hash);
    for (const auto& [offset, instruction] : function.instructions) {
      instructions.row().cell("function", names[i]).cell("offset", offset);
      if (with_sass) instructions.cell("sass", instruction.sass);
      instructions.cell("file", instruction.file).cell("line", instruction.line);
      columns.write(instruction.figures, instructions);
      instructions.cell("inlined", instruction.inlined).cell("routine", instruction.routine);
      instructions.cell("encoding", instruction.encoding);
    }
  }
  tables.push_back(lines_table(listing, columns));
  tables.push_back(instructions.finish());
  tables.push_back(functions.finish());
}

void write_file_tables(const Listing& listing, std::vector<model::Table>& tables) {
  RowWriter files("source_files");
  RowWriter source("source");
  for (const auto& [path, file] : listing.files) {
    files.row().cell("file", path).cell("modified", file.modified).cell("size", file.size);
    if (listing.source_was_read) files.cell("read_from", file.read_from).cell("note", file.note);
    for (const auto& [line, text] : file.text)
      source.row().cell("file", path).cell("line", line).cell("text", text);
  }
  tables.push_back(files.finish());
  tables.push_back(source.finish());
}

// Reads a table that may be missing, or may lack any column.
class RowReader {
 public:
  RowReader(const std::vector<model::Table>& tables, std::string_view name)
      : table_(model::find_table(tables, name)) {}

  [[nodiscard]] std::size_t rows() const { return table_ != nullptr ? table_->rows() : 0; }
  [[nodiscard]] bool has(std::string_view column) const {
    return rows() > 0 && table_->column(column) != nullptr;
  }
  [[nodiscard]] std::int64_t integer(std::string_view column, std::size_t row) const {
    const auto* cells = table_->cells<Integers>(column);
    return cells != nullptr ? std::max<std::int64_t>(0, (*cells)[row]) : 0;
  }
  [[nodiscard]] std::string text(std::string_view column, std::size_t row) const {
    const auto* cells = table_->cells<Texts>(column);
    return cells != nullptr ? (*cells)[row] : "";
  }

  /// Every column of integers that has no other meaning is a stall reason.
  [[nodiscard]] InstructionFigures figures(std::size_t row) const {
    InstructionFigures figures;
    for (const auto& [name, all] : table_->columns) {
      const auto* cells = std::get_if<Integers>(&all);
      if (cells == nullptr || name == "offset" || name == "line" || name == "samples") continue;
      if (std::find(count_names.begin(), count_names.end(), name) != count_names.end()) {
        figures.counts[name] = (*cells)[row];
      } else if ((*cells)[row] > 0) {
        figures.stalls[name] = (*cells)[row];
      }
    }
    return figures;
  }

 private:
  const model::Table* table_;
};

void read_code_tables(const std::vector<model::Table>& tables, Listing& listing) {
  std::map<std::string, std::size_t> positions;
  const RowReader functions(tables, "functions");
  for (std::size_t row = 0; row < functions.rows(); ++row) {
    positions.emplace(functions.text("function", row), row);
    listing.functions.push_back({functions.text("symbol", row),
                                 functions.integer("architecture", row),
                                 functions.text("code_hash", row),
                                 {}});
  }
  const RowReader instructions(tables, "instructions");
  for (std::size_t row = 0; row < instructions.rows(); ++row) {
    const auto [at, is_new] = positions.emplace(instructions.text("function", row), listing.functions.size());
    if (is_new) listing.functions.push_back({at->first, 0, "", {}});
    Listing::Instruction& read =
        listing.functions[at->second].instructions[instructions.integer("offset", row)];
    read.line = std::min<std::int64_t>(instructions.integer("line", row), UINT32_MAX);
    read.file = read.line > 0 ? instructions.text("file", row) : "";
    read.inlined = instructions.text("inlined", row);
    read.routine = instructions.text("routine", row);
    read.encoding = instructions.text("encoding", row);
    read.sass = instructions.text("sass", row);
    read.figures.add(instructions.figures(row));
    if (read.line > 0) listing.files.try_emplace(read.file);
  }
}

void read_file_tables(const std::vector<model::Table>& tables, Listing& listing) {
  const RowReader files(tables, "source_files");
  listing.source_was_read = files.has("note");
  for (std::size_t row = 0; row < files.rows(); ++row) {
    listing.files[files.text("file", row)] = {files.integer("modified", row),
                                              files.integer("size", row),
                                              files.text("read_from", row),
                                              files.text("note", row),
                                              {}};
  }
  const RowReader source(tables, "source");
  for (std::size_t row = 0; row < source.rows(); ++row)
    listing.files[source.text("file", row)].text[source.integer("line", row)] = source.text("text", row);
}

}  // namespace

std::optional<Listing> read_listing(const std::vector<model::Table>& tables) {
  if (RowReader(tables, "instructions").rows() == 0) return std::nullopt;
  Listing listing;
  read_code_tables(tables, listing);
  read_file_tables(tables, listing);
  return listing;
}

std::optional<Listing> listing_of(const Record::Data& record) {
  return record.detail ? read_listing(record.detail->tables) : std::nullopt;
}

bool has_listing(const Record::Data& record) {
  return record.detail && RowReader(record.detail->tables, "instructions").rows() > 0;
}

void write_listing(const Listing& listing, std::vector<model::Table>& tables) {
  const auto drop = [&](auto unwanted) {
    tables.erase(std::remove_if(tables.begin(), tables.end(), unwanted), tables.end());
  };
  drop([](const model::Table& table) {
    return std::find(listing_table_names.begin(), listing_table_names.end(), table.name) !=
           listing_table_names.end();
  });
  write_code_tables(listing, tables);
  write_file_tables(listing, tables);
  drop([](const model::Table& table) { return table.columns.empty(); });
}

void set_listing(Record::Data& record, const Listing& listing) {
  write_listing(listing, text::edit(record.detail).tables);
}

}  // namespace kprof::analyze
