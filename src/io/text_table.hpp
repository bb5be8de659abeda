#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kprof::io {

/// Text that Markdown shows as it is, on one line, in a paragraph or a table's cell.
std::string markdown_text(std::string_view text);

/// Rows of anyone's text, aligned for a terminal or as Markdown. A column with no cell in it is left out.
class TextTable {
 public:
  enum Align { left, right };
  struct Column {
    std::string title;  ///< A plain table with no titles has no heading.
    Align align = left;
  };

  explicit TextTable(std::vector<Column> columns) : columns_(std::move(columns)) {}

  /// Missing cells are empty.
  void add(std::vector<std::string> cells);
  [[nodiscard]] bool empty() const { return rows_.empty(); }

  /// Each line starts with `indent` and ends in a line feed.
  [[nodiscard]] std::string plain(std::string_view indent = {}) const;
  [[nodiscard]] std::string markdown() const;

  // For a caller that lays it out itself.
  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  [[nodiscard]] const std::vector<std::vector<std::string>>& rows() const { return rows_; }
  /// The positions of the columns that have a cell.
  [[nodiscard]] std::vector<std::size_t> used_columns() const;

 private:
  std::vector<Column> columns_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace kprof::io
