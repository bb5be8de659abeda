#pragma once

#include <cstddef>
#include <string_view>

namespace kprof::text {

struct Character {
  char32_t code = 0;
  std::size_t bytes = 1;
  bool valid = false;
};

/// Whether a byte of UTF-8 is not the first of its character.
inline bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80; }

/// Decodes the first character of `text`, which must not be empty.
/// A malformed one is invalid, and one byte long.
Character first_character(std::string_view text);

}  // namespace kprof::text
