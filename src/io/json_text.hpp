#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>

namespace kprof::io {

/// How many bytes at the start are ASCII that needs no escape.
std::size_t plain_length(std::string_view text);

/// Appends compact JSON to a string, and places the commas. The caller balances the brackets.
class JsonText {
 public:
  explicit JsonText(std::string& out) : out_(out) {}

  JsonText& open(char bracket) {
    separate();
    out_ += bracket;
    after_value_ = false;
    return *this;
  }
  JsonText& close(char bracket) {
    out_ += bracket;
    after_value_ = true;
    return *this;
  }
  JsonText& key(std::string_view name) {
    string(name);
    out_ += ':';
    after_value_ = false;
    return *this;
  }

  /// Each byte that is not part of valid UTF-8 becomes U+FFFD.
  JsonText& string(std::string_view text);
  /// The shortest text that reads back as the same number. It must be finite.
  JsonText& number(double value);
  JsonText& number_or_null(std::optional<double> value) {
    return value && std::isfinite(*value) ? number(*value) : literal("null");
  }
  template <class Integer>
  JsonText& integer(Integer value) {
    std::array<char, 24> digits;
    const char* end = std::to_chars(digits.begin(), digits.end(), value).ptr;
    return literal({digits.data(), static_cast<std::size_t>(end - digits.data())});
  }
  JsonText& literal(std::string_view json) {
    separate();
    out_ += json;
    return *this;
  }

 private:
  void separate() {
    if (after_value_) out_ += ',';
    after_value_ = true;
  }

  std::string& out_;
  bool after_value_ = false;
};

}  // namespace kprof::io
