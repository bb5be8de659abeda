#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace kprof::base {

/// A PCRE2 regular expression that matches anywhere in a text. Cheap to copy, and thread-safe.
class Regex {
 public:
  enum class Match { no, yes, gave_up };

  /// Throws Error with the position of the mistake.
  explicit Regex(std::string_view expression);

  /// Gives up at PCRE2's match limit.
  [[nodiscard]] Match search(std::string_view text) const;
  [[nodiscard]] const std::string& expression() const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace kprof::base
