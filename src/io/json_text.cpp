#include "io/json_text.hpp"

#include <cmath>
#include <cstdint>
#include <cstring>

#include "base/text/utf8.hpp"

namespace kprof::io {
namespace {

// Appends the first character, and returns how many bytes it took.
std::size_t append_special(std::string& out, std::string_view text) {
  constexpr std::string_view hex = "0123456789abcdef";
  const auto byte = static_cast<unsigned char>(text[0]);
  if (const text::Character first = text::first_character(text); first.valid && first.bytes > 1) {
    out += text.substr(0, first.bytes);
    return first.bytes;
  }
  if (byte >= 0x80) {
    out += "\xef\xbf\xbd";
  } else if (byte == '\n') {
    out += "\\n";
  } else if (byte < ' ') {
    out += {'\\', 'u', '0', '0', hex[byte >> 4], hex[byte & 15]};
  } else {
    out += {'\\', text[0]};
  }
  return 1;
}

}  // namespace

// Nearly all that a report holds is such text, so this takes eight bytes at a time: subtracting sets the top
// bit of a byte that was smaller, and of no byte if none was.
std::size_t plain_length(std::string_view text) {
  constexpr std::uint64_t each = 0x0101010101010101;
  std::size_t length = 0;
  for (std::uint64_t word = 0; length + sizeof word <= text.size(); length += sizeof word) {
    std::memcpy(&word, text.data() + length, sizeof word);
    const std::uint64_t quotes = (word ^ (each * '"')) - each;
    const std::uint64_t backslashes = (word ^ (each * '\\')) - each;
    if (((word | (word - each * ' ') | quotes | backslashes) & (each * 0x80)) != 0) break;
  }
  for (; length < text.size(); ++length) {
    const auto byte = static_cast<unsigned char>(text[length]);
    if (byte < ' ' || byte >= 0x80 || byte == '"' || byte == '\\') break;
  }
  return length;
}

JsonText& JsonText::string(std::string_view text) {
  separate();
  out_ += '"';
  while (!text.empty()) {
    const std::size_t plain = plain_length(text);
    out_.append(text.data(), plain);
    text.remove_prefix(plain);
    if (!text.empty()) text.remove_prefix(append_special(out_, text));
  }
  out_ += '"';
  return *this;
}

JsonText& JsonText::number(double value) {
  if (std::abs(value) < 1e15) {
    const auto whole = static_cast<std::int64_t>(value);
    if (static_cast<double>(whole) == value) return integer(whole);
  }
  std::array<char, 32> digits;
  const char* end = std::to_chars(digits.begin(), digits.end(), value).ptr;
  return literal({digits.data(), static_cast<std::size_t>(end - digits.data())});
}

}  // namespace kprof::io
