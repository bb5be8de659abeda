#include "metrics/schedule.hpp"

#include <algorithm>
#include <map>

#include "base/text/strings.hpp"
#include "model/short_names.hpp"
#include "nvidia/trouble.hpp"

namespace kprof::metrics {
namespace {

using Names = std::vector<std::string>;

template <class Predicate>
Names names_where(const Request& request, Predicate chosen) {
  Names names;
  for (const Wanted& metric : request.metrics) {
    if (chosen(metric)) names.push_back(metric.name);
  }
  return names;
}

Names all_names(const Request& request) {
  return names_where(request, [](const Wanted&) { return true; });
}

bool among(const Names& names, const std::string& name) {
  return std::count(names.begin(), names.end(), name) != 0;
}

std::string some_names(const Names& names) {
  constexpr std::size_t most = 6;
  Names shown;
  for (std::size_t i = 0; i < std::min(most, names.size()); ++i) shown.push_back(text::quote(names[i]));
  return text::join(shown, ", ") +
         (names.size() > most ? " and " + std::to_string(names.size() - most) + " more" : "");
}

void drop(Request& request, const Names& names, const std::string& reason) {
  for (const auto& name : names) {
    const auto* entry = model::short_name_of(name);
    request.dropped.push_back({entry != nullptr ? std::string(entry->name) : name, reason});
  }
  auto& metrics = request.metrics;
  metrics.erase(
      std::remove_if(metrics.begin(), metrics.end(), [&](auto& metric) { return among(names, metric.name); }),
      metrics.end());
}

// `x.sum` and `x.avg` are made of the same raw counters, so one fits where the other does.
bool same_counters(std::string_view a, std::string_view b) {
  const auto after_roll_up = [](std::string_view name) {
    return name.substr(std::min(name.size(), name.find('.', base_of(name).size() + 1)));
  };
  return base_of(a) == base_of(b) && after_roll_up(a) == after_roll_up(b);
}

// Takes each in turn if it fits in one pass with those taken before it.
Names pack_one_pass(const Names& names, const CountPasses& count) {
  if (names.empty() || count(names) <= 1) return names;
  // Each try costs milliseconds, so a pass counts as full once it has refused this many metrics.
  constexpr int most_misses = 128;
  Names packed;
  int misses = 0;
  for (auto next = names.begin(); next != names.end() && misses < most_misses;) {
    const auto end = std::find_if(next, names.end(), [&](auto& name) { return !same_counters(name, *next); });
    const std::size_t before = packed.size();
    packed.insert(packed.end(), next, end);
    if (count(packed) > 1) {
      packed.resize(before);
      ++misses;
    }
    next = end;
  }
  return packed;
}

// CUPTI fills passes greedily, so the order of the metrics changes how many it needs.
Names cheapest_order(const Names& names, const CountPasses& count) {
  if (count(names) <= 1) return names;
  Names sorted = names;
  std::sort(sorted.begin(), sorted.end());
  return count(sorted) < count(names) ? sorted : names;
}

void drop_what_has_no_room(Request& request, const std::string& chip, const CountPasses& count) {
  Names packed =
      pack_one_pass(names_where(request, [](auto& metric) { return metric.in_one_pass_set; }), count);
  const auto left_out = [&](const Wanted& metric) {
    return metric.priority == Priority::if_room && !among(packed, metric.name);
  };
  for (Wanted& metric : request.metrics) {
    for (const auto& spare : metric.spares) {
      if (!left_out(metric) || among(all_names(request), spare)) break;
      // In the place of the metric, since the order of a list can change its passes.
      Names tried =
          names_where(request, [&](auto& other) { return &other == &metric || among(packed, other.name); });
      std::replace(tried.begin(), tried.end(), metric.name, spare);
      if (count(tried) > 1) continue;
      metric.name = spare;
      packed = std::move(tried);
    }
  }
  drop(request, names_where(request, left_out), "it has no room in one pass on " + chip);
}

Plan plan_passes(Request request, const std::string& chip, const CountPasses& count) {
  drop_what_has_no_room(request, chip, count);
  const Names names = all_names(request);
  if (names.empty()) throw Error("the metric set leaves no counter to collect on " + chip + "; add one");

  Plan plan;
  plan.chip = chip;
  plan.metrics = cheapest_order(names, count);
  plan.passes = count(plan.metrics);
  plan.one_pass = pack_one_pass(plan.passes <= 1 ? plan.metrics : names, count);
  plan.dropped = std::move(request.dropped);
  return plan;
}

void refuse_mixed_levels(const Request& request, const std::string& chip, const nvidia::Trouble& trouble) {
  constexpr int not_supported = 27;
  const Names device = names_where(request, [](auto& metric) { return is_device_level(metric.name); });
  const Names context = names_where(request, [](auto& metric) { return is_context_level(metric.name); });
  if (trouble.result() != not_supported || device.empty() || context.empty()) return;
  throw Error("on " + chip + ", CUPTI cannot collect the device-level " + some_names(device) +
              " together with " + some_names(context) + "; collect them in separate sessions");
}

// The metrics that CUPTI refuses even alone, found by halving.
Names refused_alone(const Names& names, const CountPasses& count) {
  Names refused;
  for (std::vector<Names> waiting{names}; !waiting.empty();) {
    const Names part = std::move(waiting.back());
    waiting.pop_back();
    try {
      count(part);
    } catch (const nvidia::Trouble&) {
      const auto middle = part.begin() + static_cast<std::ptrdiff_t>(part.size() / 2);
      if (part.size() == 1) {
        refused.push_back(part.front());
      } else {
        waiting.emplace_back(middle, part.end());
        waiting.emplace_back(part.begin(), middle);
      }
    }
  }
  return refused;
}

}  // namespace

Plan schedule(Request request, const std::string& chip, const CountPasses& count) {
  std::map<Names, int> counted;
  const CountPasses count_once = [&](const Names& names) {
    const auto found = counted.find(names);
    return found != counted.end() ? found->second : counted.emplace(names, count(names)).first->second;
  };
  try {
    return plan_passes(request, chip, count_once);
  } catch (const nvidia::Trouble& trouble) {
    refuse_mixed_levels(request, chip, trouble);
    // This GPU may be unable to collect a metric that its chip lists. The metric is blamed only if it fails
    // again by itself, while CUPTI accepts a metric that every GPU has.
    const Names refused = refused_alone(all_names(request), count_once);
    if (refused.empty()) throw;
    count({"gpu__time_duration.sum"});

    const Names required = names_where(request, [&](auto& metric) {
      return metric.priority == Priority::required && among(refused, metric.name);
    });
    if (!required.empty()) {
      throw Error("CUPTI cannot collect " + some_names(required) + " on this " + chip + " (" +
                  trouble.diagnostic().message + "); leave " + (required.size() == 1 ? "it" : "them") +
                  " out");
    }
    drop(request, refused, "CUPTI refuses it on this " + chip + " (" + trouble.diagnostic().message + ")");
  }
  return plan_passes(request, chip, count_once);
}

}  // namespace kprof::metrics
