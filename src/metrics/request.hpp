#pragma once

#include <memory>
#include <string>
#include <vector>

#include "metrics/catalogue.hpp"
#include "metrics/recipe.hpp"
#include "model/metric_sets.hpp"

namespace kprof::metrics {

/// How much a metric is wanted. Where it is asked for twice, the higher priority holds.
enum class Priority {
  if_room,      ///< Only if it fits in one pass with the others of this priority.
  if_possible,  ///< Unless the chip lacks it.
  required,     ///< The user named it.
};

struct Wanted {
  std::string name;  ///< NVIDIA's full name, which the chip has.
  Priority priority = Priority::required;
  bool in_one_pass_set = false;  ///< It takes its room in that pass, whatever its priority has become.
  std::vector<std::string> spares = {};  ///< Other counters of the same thing, to try where it finds no room.
};

/// A set's names, looked up on one chip and not yet scheduled.
struct Request {
  static constexpr std::size_t max_metrics = 4096;

  std::vector<Wanted> metrics;  ///< In packing order, each once.
  std::vector<Plan::Dropped> dropped;
  std::vector<std::shared_ptr<const Definition>> definitions;  ///< Each uses only earlier ones.
};

/// Throws Error for a mistake in the set.
Request expand(const MetricSet::Data& set, const Catalogue& catalogue);
/// As many of `members` as fit in one pass, and nothing else.
Request expand_one_pass(const std::vector<model::SetMember>& members, const Catalogue& catalogue);

/// A link's counters (PCIe, NVLink, C2C) and Tegra's memory controller belong to no context.
bool is_device_level(std::string_view metric);
/// From CUPTI 12.8 on, a counter of a context cannot be collected with a device-level metric. Timers can.
bool is_context_level(std::string_view metric);

}  // namespace kprof::metrics
