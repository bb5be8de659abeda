#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// A C++ name as a tree that is the same whoever spelt it: the source, the toolkit's demangler or the C++
// runtime's. `(unsigned int)256`, `256u` and `0x100` are all `256`, and `true` is `1`.
namespace kprof::symbols {

struct Type;
using Types = std::vector<Type>;

/// An identifier, a number, a fundamental type or a sign such as `*`, with the brackets that follow it.
struct NamePart {
  std::string word;
  std::optional<Types> arguments;   ///< `<...>`
  std::optional<Types> parameters;  ///< `(...)`
  bool scoped = false;              ///< `::` joins it to the part before it.
  bool global = false;              ///< `::` comes before it, with no scope.
};

/// What stands between two commas: a type, a value, or a function with its return type.
struct Type {
  std::vector<NamePart> parts;
  bool is_const = false;
  bool is_volatile = false;
};

inline constexpr std::string_view anonymous_namespace = "<unnamed>";
inline constexpr std::string_view ellipsis = "...";

struct Signature {
  Type function;            ///< Its namespaces and its name. Empty if the text has no name.
  bool has_return = false;  ///< A kernel's return type came before the name.
  bool well_formed = true;  ///< Every bracket closed, and nothing but a return type came before the name.
};

/// Reads as much as it can of any text, in time and with a stack that its length and depth cannot blow up.
Signature read_signature(std::string_view text);

/// Whether the toolkit's demangler wrote it for one of the function's template arguments: `T1`.
bool is_placeholder(const NamePart& part);

/// The identifiers and numbers of a type, but no placeholders. Each comes once, in order of appearance.
std::vector<std::string> words_of(const Type& type);

}  // namespace kprof::symbols
