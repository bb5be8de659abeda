#include "base/text/terminal.hpp"

#include <algorithm>
#include <array>

#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"

namespace kprof::text {
namespace {

bool steers_terminal(char32_t c) {
  const bool control = c < 0x20 || (c >= 0x7f && c <= 0x9f);
  const bool breaks_or_reorders = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
  return control || breaks_or_reorders;
}

// The main blocks of combining and East Asian wide characters. wcwidth would depend on the locale.
std::size_t columns_of(char32_t c) {
  if (c < 0x300) return 1;
  if (c <= 0x36f || (c >= 0x200b && c <= 0x200f) || (c >= 0xfe00 && c <= 0xfe0f)) return 0;
  const bool wide = (c >= 0x2e80 && c <= 0xa4cf) || (c >= 0xac00 && c <= 0xd7a3) ||
                    (c >= 0xff00 && c <= 0xff60) || (c >= 0x1f300 && c <= 0x1faff) || c >= 0x20000;
  return wide ? 2 : 1;
}

// The bytes at the start of `text` that fit in `columns`.
std::size_t bytes_within(std::string_view text, std::size_t columns) {
  std::size_t bytes = 0;
  while (bytes < text.size()) {
    const auto next = first_character(text.substr(bytes));
    if (columns_of(next.code) > columns) break;
    columns -= columns_of(next.code);
    bytes += next.bytes;
  }
  return bytes;
}

std::string escape_controls(std::string_view text, bool keep_lines) {
  constexpr std::string_view hex = "0123456789abcdef";
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const auto next = first_character(text);
    if (next.valid && (!steers_terminal(next.code) || (keep_lines && next.code == '\n'))) {
      result.append(text.data(), next.bytes);
    } else {
      for (const unsigned char byte : text.substr(0, next.bytes)) {
        result += {'\\', 'x', hex[byte >> 4U], hex[byte & 15U]};
      }
    }
    text.remove_prefix(next.bytes);
  }
  return result;
}

}  // namespace

std::string printable(std::string_view text) { return escape_controls(text, false); }
std::string printable_lines(std::string_view text) { return escape_controls(text, true); }

std::size_t width(std::string_view text) {
  std::size_t columns = 0;
  while (!text.empty()) {
    const auto next = first_character(text);
    columns += columns_of(next.code);
    text.remove_prefix(next.bytes);
  }
  return columns;
}

std::string shortened(std::string_view text, std::size_t columns) {
  constexpr std::string_view gap = "...";
  const auto whole = width(text);
  if (whole <= columns) return std::string(text);
  const auto kept = columns - std::min(columns, gap.size());
  const auto tail = kept / 3;
  auto tail_start = bytes_within(text, whole - tail);
  if (width(text.substr(tail_start)) > tail) tail_start += first_character(text.substr(tail_start)).bytes;
  return std::string(text.substr(0, bytes_within(text, kept - tail)))
      .append(gap)
      .append(text.substr(tail_start));
}

std::string wrapped(std::string_view lead, std::string_view text, std::size_t columns) {
  const auto indent = width(lead);
  std::string result(lead);
  auto used = indent;
  for (const auto word : split(text, ' ')) {
    if (used > indent && used + 1 + width(word) > columns) {
      result.append("\n").append(indent, ' ');
      used = indent;
    } else if (used > indent) {
      result += ' ';
      ++used;
    }
    result += word;
    used += width(word);
  }
  return result + '\n';
}

}  // namespace kprof::text
