#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace kprof::symbols {

/// A demangler recurses once per level of a type, and follows back-references, so 300 characters can stand
/// for terabytes. A symbol is only demangled within these limits.
constexpr std::size_t longest_symbol = 1 << 18;
constexpr std::size_t deepest_symbol = 200;
constexpr std::size_t largest_expansion = 1 << 22;

/// What can be told of a mangled symbol without spelling it out.
struct SymbolOutline {
  /// The function's named namespaces, then its own name. Empty if it has no plain name, or is not mangled.
  std::vector<std::string_view> names;
  bool safe_to_demangle = false;
};

/// Takes time in proportion to the symbol's length, whatever it holds.
SymbolOutline outline_symbol(std::string_view symbol);

}  // namespace kprof::symbols
