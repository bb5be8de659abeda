#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "symbols/parsed_kernel.hpp"

namespace kprof::symbols {

/// The fewest digits of a kernel's hash that a name may end in.
constexpr std::size_t shortest_hash = 4;

/// Whether `shown` is `name`, with `...` in place of any parts of it.
bool is_shown_as(std::string_view name, std::string_view shown);

/// A kernel's name as source code, a demangler or a table spells it: `NAME`, `NAME[WORD,WORD]`, and either of
/// them with `#HASH`. NAME is a short name, or a signature with any of its parts. Immutable.
class PrintedName {
 public:
  explicit PrintedName(std::string_view text);

  [[nodiscard]] bool matches(const ParsedKernel& kernel) const;

  /// The function or short name that it asks for: `gemm` for `nn::gemm<64>#3fa2`. Empty if that is not clear.
  [[nodiscard]] std::string_view function() const;
  [[nodiscard]] bool has_hash() const { return !readings_.back().hash.empty(); }

 private:
  /// A kernel's own name may end like a suffix, so the text is read both with and without each suffix.
  struct Reading {
    std::string name;
    Signature signature;
    std::vector<std::string> words;
    std::string hash;

    [[nodiscard]] bool matches_name(const ParsedKernel& kernel) const;
  };

  std::vector<Reading> readings_;
};

}  // namespace kprof::symbols
