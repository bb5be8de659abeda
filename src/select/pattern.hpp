#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/mutex.hpp"
#include "base/regex.hpp"
#include "kprof/error.hpp"
#include "kprof/filter.hpp"
#include "symbols/printed_name.hpp"

namespace kprof::select {

/// A whole name, or `regex:E`.
struct Pattern {
  /// Throws Error if it is empty or a bad regex.
  explicit Pattern(std::string_view pattern);

  std::string text;  ///< As the user wrote it.
  std::optional<base::Regex> regex;
  std::optional<symbols::PrintedName> printed;  ///< The text as a kernel's name, unless it is a regex.
};
using Patterns = std::vector<Pattern>;

/// Cuts at every line feed, and at the commas that are outside brackets, so a demangled name stays whole.
/// `regex:` takes all the rest of its line.
std::vector<std::string_view> split_patterns(std::string_view list);

/// `"a" or "b"`, for messages.
std::string describe(const Patterns& patterns);

const std::string& name_under(NameBase base, const Kernel& kernel);

/// Whether plain patterns spell the end of the path. A list is cut at commas, so a name such as
/// "aten::mm, seq = 1" is several patterns in a row.
bool spell_end_of(const Patterns& patterns, std::string_view path);

/// Whether a plain pattern is a summary's name for numbered ranges, such as `step *`.
bool has_star(const Pattern& pattern);

/// When a regex is held against a range's path, beside its name.
enum class RegexReads : std::uint8_t { any_path, path_if_it_has_a_slash };

/// Holds patterns against names. A regex that runs away does not match, and is remembered. Thread-safe.
class Matcher {
 public:
  /// Under the function base, a pattern with `::` reads the name with its namespaces. A pattern may also
  /// be any name that a table prints, or under the demangled base any spelling of a signature.
  bool matches(const Pattern& pattern, const Kernel& kernel, NameBase base);
  bool matches_any(const Patterns& patterns, const Kernel& kernel, NameBase base);
  /// Whether one matches the name or the path of the range that the first `depth` names of `path` lead to.
  /// A name may have a `*` for its number, as in summaries.
  bool matches_any(const Patterns& patterns, const Path& path, std::size_t depth,
                   RegexReads regex_reads = RegexReads::any_path);
  bool search(const base::Regex& regex, std::string_view name);

  /// A diagnostic for each regex that hit its match limit.
  [[nodiscard]] std::vector<Diagnostic> diagnostics() const;

 private:
  bool matches_exactly(const Pattern& pattern, const Kernel& kernel, NameBase base);

  mutable base::Mutex mutex_;
  std::set<std::string> runaways_ KPROF_GUARDED_BY(mutex_);
};

}  // namespace kprof::select
