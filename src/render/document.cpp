#include "render/document.hpp"

#include <algorithm>
#include <ostream>

#include "base/text/terminal.hpp"

namespace kprof::render {

void Document::block(const std::string& content) {
  if (content.empty()) return;
  if (started_) out_.put('\n');
  out_.write(content.data(), static_cast<std::streamsize>(content.size()));
  started_ = true;
}

void Document::heading(std::string_view text) {
  if (is_markdown()) return block("### " + io::markdown_text(text) + "\n");
  constexpr std::size_t rule_width = 100;
  const auto start = "== " + text::printable(text) + " ==";
  block(start + std::string(rule_width - std::min(rule_width, text::width(start)), '=') + "\n");
}

void Document::lines(const std::vector<std::string>& lines) {
  std::string content;
  for (const auto& line : lines)
    content += (is_markdown() ? "- " + io::markdown_text(line) : text::printable(line)) + "\n";
  block(content);
}

void Document::paragraph(std::string_view text) {
  if (text.empty()) return;
  block(is_markdown() ? io::markdown_text(text) + "\n" : text::wrapped("", text::printable(text)));
}

void Document::item(std::string_view id, std::string_view message, std::string_view advice) {
  if (is_markdown()) {
    block("**" + io::markdown_text(id) + "**: " + io::markdown_text(message) +
          (advice.empty() ? "" : " " + io::markdown_text(advice)) + "\n");
  } else {
    block(text::printable(id) + "\n" + text::wrapped("  ", text::printable(message)) +
          (advice.empty() ? "" : text::wrapped("  -> ", text::printable(advice))));
  }
}

void Document::table(const io::TextTable& table, std::string_view title) {
  if (table.empty()) return;
  if (is_markdown()) {
    block((title.empty() ? "" : "**" + io::markdown_text(title) + "**\n\n") + table.markdown());
  } else {
    block(title.empty() ? table.plain() : text::printable(title) + "\n" + table.plain("  "));
  }
}

}  // namespace kprof::render
