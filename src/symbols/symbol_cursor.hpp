#pragma once

#include <algorithm>
#include <string_view>

#include "base/text/strings.hpp"
#include "symbols/symbol_outline.hpp"

namespace kprof::symbols {

/// Reads the tokens of a mangled symbol. Once lost it has nothing left to read, so every loop ends.
class SymbolCursor {
 public:
  explicit SymbolCursor(std::string_view mangled) : rest_(mangled) {}

  [[nodiscard]] bool lost() const { return lost_; }
  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  [[nodiscard]] char peek(std::size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }
  [[nodiscard]] bool at(std::string_view letters) const {
    return letters.find(peek()) != std::string_view::npos;
  }
  [[nodiscard]] bool at_digit() const { return text::is_digit(peek()); }

  /// Gets lost unless the symbol is as it should be.
  void expect(bool well_formed) {
    if (well_formed) return;
    lost_ = true;
    rest_ = {};
  }

  bool take(std::string_view prefix) {
    const bool there = text::starts_with(rest_, prefix);
    if (there) rest_.remove_prefix(prefix.size());
    return there;
  }
  bool take_letter(std::string_view letters) { return at(letters) && take(rest_.substr(0, 1)); }
  std::size_t take_all(std::string_view letters) {
    std::size_t count = 0;
    while (take_letter(letters)) ++count;
    return count;
  }
  /// `codes` are of two letters each, with a space between them.
  bool take_code(std::string_view codes) {
    for (std::size_t start = 0; start < codes.size(); start += 3) {
      if (take(codes.substr(start, 2))) return true;
    }
    return false;
  }

  /// In base 10 or 36. It stops growing where it is too large to mean anything.
  std::size_t number(std::size_t base = 10) {
    std::size_t value = 0;
    for (; at_digit() || (base == 36 && peek() >= 'A' && peek() <= 'Z'); rest_.remove_prefix(1)) {
      const int digit = at_digit() ? peek() - '0' : peek() - 'A' + 10;
      value = std::min(value * base + static_cast<std::size_t>(digit), longest_symbol);
    }
    return value;
  }

  /// Passes digits and `letters`, and then `last`. Returns how many there were.
  std::size_t digits_until(std::string_view last, std::string_view letters = {}) {
    std::size_t count = 0;
    while (take_letter("0123456789") || take_letter(letters)) ++count;
    expect(take(last));
    return count;
  }

  /// `4gemm`
  std::string_view identifier() {
    const std::size_t length = peek() == '0' ? 0 : number();
    const std::string_view word = rest_.substr(0, length);
    expect(length > 0 && length <= rest_.size() && take(word));
    return word;
  }

 private:
  std::string_view rest_;
  bool lost_ = false;
};

}  // namespace kprof::symbols
