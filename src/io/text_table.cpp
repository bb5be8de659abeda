#include "io/text_table.hpp"

#include <algorithm>

#include "base/text/strings.hpp"
#include "base/text/terminal.hpp"

namespace kprof::io {

std::string markdown_text(std::string_view text) {
  const std::string line = text::printable(text);
  const auto indent = std::min(line.find_first_not_of(' '), line.size());
  const auto first_word = line.find_first_not_of("0123456789", indent);
  std::string result;
  for (std::size_t i = 0; i < indent; ++i) result += "&nbsp;";
  for (std::size_t i = indent; i < line.size(); ++i) {
    const char c = line[i];
    const char next = line[i + 1];
    const bool starts_list = i == first_word && text::contains("-+.)", {&c, 1}) && (next == ' ' || next == c);
    const bool starts_link =
        (c == ':' && next == '/') || (c == '.' && text::ends_with({line.data(), i}, "www"));
    if (starts_list || starts_link || text::contains("\\`*_[]<>|~&#$@", {&c, 1})) result += '\\';
    result += c;
  }
  return result;
}

void TextTable::add(std::vector<std::string> cells) {
  cells.resize(columns_.size());
  for (auto& cell : cells) cell = text::printable(cell);
  rows_.push_back(std::move(cells));
}

std::vector<std::size_t> TextTable::used_columns() const {
  std::vector<std::size_t> used;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (std::any_of(rows_.begin(), rows_.end(), [&](auto& row) { return !row[i].empty(); }))
      used.push_back(i);
  }
  return used;
}

std::string TextTable::plain(std::string_view indent) const {
  const auto used = used_columns();
  std::vector<std::string> titles;
  std::vector<std::size_t> widths;
  for (const auto& column : columns_) {
    titles.push_back(text::printable(column.title));
    widths.push_back(text::width(titles.back()));
  }
  for (const auto& row : rows_) {
    for (const auto i : used) widths[i] = std::max(widths[i], text::width(row[i]));
  }
  std::string result;
  const auto add_line = [&](const std::vector<std::string>& cells) {
    result += indent;
    for (const auto i : used) {
      const auto padding = widths[i] - text::width(cells[i]);
      const auto before = columns_[i].align == right ? padding : 0;
      result.append(before, ' ').append(cells[i]).append(padding - before + 2, ' ');
    }
    result.erase(result.find_last_not_of(' ') + 1).push_back('\n');
  };
  if (std::any_of(used.begin(), used.end(), [&](auto i) { return !titles[i].empty(); })) add_line(titles);
  for (const auto& row : rows_) add_line(row);
  return result;
}

std::string TextTable::markdown() const {
  const auto used = used_columns();
  if (used.empty()) return {};
  std::string result;
  const auto add_line = [&](auto cell) {
    for (const auto i : used) result.append("| ").append(cell(i)).append(" ");
    result += "|\n";
  };
  add_line([&](auto i) { return markdown_text(columns_[i].title); });
  add_line([&](auto i) { return columns_[i].align == right ? "--:" : "---"; });
  for (const auto& row : rows_) add_line([&](auto i) { return markdown_text(row[i]); });
  return result;
}

}  // namespace kprof::io
