#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "base/text/coded_error.hpp"

namespace kprof::symbols {

[[noreturn]] inline void refuse_cubin(const std::string& why) {
  throw text::CodedError("unreadable_file", "the cubin cannot be read: " + why);
}

/// Reads one part of a cubin from start to end, and throws Error instead of reading past that end.
/// Cubins are little-endian, as every host of CUDA is.
class ByteReader {
 public:
  /// `part` names the bytes in a message, as in "its line table".
  ByteReader(std::string_view bytes, const char* part) : rest_(bytes), part_(part) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }
  [[nodiscard]] std::string_view rest() const { return rest_; }

  std::string_view take(std::uint64_t count) {
    if (count > rest_.size()) refuse_cubin(std::string(part_) + " is cut short");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }
  ByteReader& skip(std::uint64_t count) {
    take(count);
    return *this;
  }

  template <class Plain>
  Plain read() {
    Plain value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  /// Up to a null byte, which it passes too.
  std::string_view text() {
    const std::string_view found = take(rest_.find('\0'));
    take(1);
    return found;
  }

  /// DWARF's variable-length numbers. A negative one comes as its two's complement.
  std::uint64_t unsigned_leb128() { return leb128(false); }
  std::uint64_t signed_leb128() { return leb128(true); }

 private:
  std::uint64_t leb128(bool is_signed) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = read<std::uint8_t>();
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if ((byte & 0x80U) != 0) continue;
      const bool is_negative = is_signed && (byte & 0x40U) != 0 && shift + 7 < 64;
      return is_negative ? value | UINT64_MAX << (shift + 7) : value;
    }
    refuse_cubin(std::string(part_) + " holds a number of over 64 bits");
  }

  std::string_view rest_;
  const char* part_;
};

}  // namespace kprof::symbols
