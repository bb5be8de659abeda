#include "io/encoding.hpp"

#include "base/text/strings.hpp"

namespace kprof::io {

void append_utf8(std::string& out, char32_t code) {
  if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) code = 0xfffd;
  if (code < 0x80) {
    out += static_cast<char>(code);
    return;
  }
  int trailing = 1 + (code >= 0x800 ? 1 : 0) + (code >= 0x10000 ? 1 : 0);
  out += static_cast<char>((0xff80 >> trailing) | (code >> (6 * trailing)));
  while (trailing-- > 0) out += static_cast<char>(0x80 | ((code >> (6 * trailing)) & 0x3f));
}

bool is_utf16(std::string_view start) {
  if (text::starts_with(start, "\xff\xfe") || text::starts_with(start, "\xfe\xff")) return true;
  // Without a mark, ASCII text shows as every second byte being zero.
  if (start.size() < 8) return false;
  for (std::size_t i = 1; i < 8; ++i) {
    if ((start[i] == 0) == (start[i - 1] == 0)) return false;
  }
  return true;
}

std::string utf16_to_utf8(std::string_view bytes) {
  const std::size_t high = bytes[0] == 0 || bytes[0] == '\xfe' ? 0 : 1;
  std::u16string units;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    units += static_cast<char16_t>(static_cast<unsigned char>(bytes[at + high]) << 8 |
                                   static_cast<unsigned char>(bytes[at + 1 - high]));
  }
  std::string out;
  append_as_utf8(out, std::u16string_view(units).substr(units[0] == 0xfeff ? 1 : 0));
  return out;
}

void append_as_utf8(std::string& out, std::u16string_view units) {
  for (std::size_t i = 0; i < units.size(); ++i) {
    char32_t code = units[i];
    if ((code & 0xfc00) == 0xd800 && i + 1 < units.size() && (units[i + 1] & 0xfc00) == 0xdc00) {
      code = 0x10000 + ((code & 0x3ff) << 10 | (units[++i] & 0x3ff));
    }
    append_utf8(out, code);
  }
}

}  // namespace kprof::io
