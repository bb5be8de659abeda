#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "analyze/compare/statistics.hpp"
#include "kprof/compare.hpp"

namespace kprof {

/// Metrics are held by their short name, where they have one.
struct CompareOptions::Data {
  struct Override {
    std::optional<double> tolerance;
    std::optional<double> floor;
    std::optional<Direction> direction;
  };

  std::vector<std::pair<std::string, std::string>> renames;
  std::map<std::string, Override> overrides;  ///< The empty name stands for all.
  std::set<std::string> ignored;
  std::set<std::string> required;
  std::set<Difference> allowed;
  bool fail_on_inconclusive = false;
};

// Which metrics a comparison judges, and how.
namespace analyze {

struct Gate {
  std::string metric;
  Threshold threshold;
};

/// The short name of a metric that has one, and otherwise the name as it is.
std::string gate_name(std::string_view metric);

bool has_default_gate(std::string_view metric);
bool is_time(std::string_view metric);

/// The default gates, as the options change them, and those that the options add. `are_builds` is whether the
/// reports come from `kprof inspect`.
std::vector<Gate> gates_for(const CompareOptions::Data& options, bool has_kernel_time, bool are_builds);

/// The name under which this record would hold a gate's metric. Nothing if it cannot have it.
std::optional<std::string_view> held_as(const Record& record, std::string_view metric);

}  // namespace analyze
}  // namespace kprof
