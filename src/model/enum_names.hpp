#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "kprof/enums.hpp"
#include "kprof/record.hpp"

namespace kprof::model {

/// How reports spell an enumeration, in the order of its enumerators.
constexpr auto names_of(Mode /*tag*/) { return std::array{"ranges", "kernels", "timeline", "source"}; }
constexpr auto names_of(Replay /*tag*/) {
  return std::array{"none", "loop", "application", "measure", "kernel"};
}
constexpr auto names_of(Cache /*tag*/) { return std::array{"uncontrolled", "cold", "warm"}; }
constexpr auto names_of(Kind /*tag*/) { return std::array{"range", "kernel", "graph", "copy", "memset"}; }
constexpr auto names_of(Status /*tag*/) {
  return std::array{"ok",    "incomplete",    "unstable",    "suspect",
                    "empty", "launch_failed", "unavailable", "rejected"};
}
constexpr auto names_of(StoppedBy /*tag*/) {
  return std::array{"repeats", "precision", "time_limit", "slower"};
}

/// The inverse of `to_string`.
template <class Enum>
std::optional<Enum> from_name(std::string_view name) {
  constexpr auto names = names_of(Enum{});
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (name == names[i]) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

inline constexpr std::array<Mark, 6> all_marks{Mark::shared,       Mark::summed,   Mark::overlapped,
                                               Mark::undersampled, Mark::borrowed, Mark::graph_node};

}  // namespace kprof::model
