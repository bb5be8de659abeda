#pragma once

#include <climits>

#include "base/text/settings.hpp"
#include "base/text/strings.hpp"
#include "base/text/suggest.hpp"
#include "kprof/error.hpp"

// What the setters of the option classes share. Each throws Error with the option's name.
namespace kprof::session {

inline int read_int(std::string_view option, std::string_view value) {
  return static_cast<int>(text::read_count(option, value, INT_MAX));
}

template <class Number>
Number at_least(Number least, const char* option, Number value) {
  if (value >= least) return value;
  throw Error(std::string(option) + " cannot be " + text::number(static_cast<double>(value)) +
              "; the least is " + text::number(static_cast<double>(least)));
}

template <class Target, class Row>
Target& set_by_name(Target& target, std::string_view option, std::string_view value,
                    const std::vector<Row>& rows) {
  std::vector<std::string> names;
  for (const Row& row : rows) {
    if (row.parse == nullptr) continue;
    names.emplace_back(row.name);
    if (option != row.name) continue;
    row.parse(target, value);
    return target;
  }
  const std::string hint = text::did_you_mean(option, names);
  throw Error("there is no option " + text::quote(option) +
              (hint.empty() ? "; there are: " + text::join(names, ", ") : hint));
}

}  // namespace kprof::session
