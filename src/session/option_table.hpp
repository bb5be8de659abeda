#pragma once

#include <vector>

#include "base/text/flag.hpp"
#include "session/read_settings.hpp"

namespace kprof::session {

/// One option of a session. `Options::set`, the variables, the flags, the defaults and the remarks on unused
/// variables all follow from its row, and tests check docs/options.md and docs/run.md against the table.
struct OptionRow {
  const char* name;
  /// As a variable would give it. Null if the option has no default.
  const char* default_text;
  text::Flag flag;
  /// Throws Error, naming the option and what it takes.
  void (*parse)(Options& options, std::string_view text);

  /// For an option whose variable fills in what the code has left unset. Both are null for the others.
  struct Field {
    bool (*is_set)(const Options::Data& options);
    bool (*is_same)(const Options::Data& a, const Options::Data& b);
  };
  Field field{};
  /// Why the option has no use in a session with these settings, or nothing. Null if it has a use in every
  /// mode.
  std::string (*why_unused)(const collect::Settings& settings) = nullptr;

  /// Empty for a filter, which has a variable for each of its conditions.
  [[nodiscard]] std::string variable() const;
};

const std::vector<OptionRow>& option_table();

/// "n=4096,dtype=fp16". Throws Error.
Labels read_labels(std::string_view list);

}  // namespace kprof::session
