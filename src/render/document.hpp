#pragma once

#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "io/text_table.hpp"

namespace kprof::render {

/// Writes blocks of anyone's text, escaped, for a terminal or as Markdown.
class Document {
 public:
  enum Style { plain, markdown };

  Document(std::ostream& out, Style style) : out_(out), style_(style) {}

  void heading(std::string_view text);
  /// Short lines that belong together.
  void lines(const std::vector<std::string>& lines);
  void paragraph(std::string_view text);
  /// A finding or a diagnostic: its id, what is so, and what to do about it.
  void item(std::string_view id, std::string_view message, std::string_view advice);
  void table(const io::TextTable& table, std::string_view title = {});

  [[nodiscard]] bool is_markdown() const { return style_ == markdown; }

 private:
  void block(const std::string& content);

  std::ostream& out_;
  Style style_;
  bool started_ = false;
};

}  // namespace kprof::render
