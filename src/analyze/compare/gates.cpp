#include "analyze/compare/gates.hpp"

#include <algorithm>
#include <array>

#include "base/text/strings.hpp"
#include "model/short_names.hpp"

namespace kprof::analyze {
namespace {

struct DefaultGate {
  std::string_view metric;
  double tolerance;
  double floor;
};

// Instructions and L2 sectors follow from the code. DRAM traffic also depends on what L2 held and evicted,
// and the bank conflict counter also counts lost arbitrations.
constexpr std::array<DefaultGate, 6> default_gates{{
    {"kernel_time", 0.05, 500},
    {"elapsed", 0.05, 2000},
    {"instructions", 0.01, 10},
    {"l2_sectors", 0.02, 1000},
    {"dram_bytes", 0.10, 256 * 1024},
    {"bank_conflicts", 0.05, 1000},
}};

// `elapsed` holds the host's gaps between launches. Where kernel_time judges the kernels, it need only catch
// work that has stopped overlapping.
constexpr Threshold elapsed_beside_kernel_time{Direction::lower, 0.25, 20'000};

// A build has no time by which to tell whether a kernel traded occupancy for speed, and it has no noise.
constexpr std::array<std::string_view, 2> build_gates{"theoretical_occupancy", "local_memory_per_thread"};

constexpr double other_tolerance = 0.05;
constexpr std::array<std::string_view, 10> higher_is_better{
    "_activity", "_bandwidth", "_throughput", "achieved_flops", "hit_rate",
    "ipc",       "occupancy",  ".per_second", ".per_cycle_",    ".pct_of_peak_"};

Direction usual_direction(std::string_view metric) {
  const bool higher = std::any_of(higher_is_better.begin(), higher_is_better.end(),
                                  [&](std::string_view part) { return text::contains(metric, part); });
  return higher && !text::contains(metric, "stall") ? Direction::higher : Direction::lower;
}

void apply_override(const CompareOptions::Data& options, const std::string& name, Threshold& threshold) {
  const auto found = options.overrides.find(name);
  if (found == options.overrides.end()) return;
  const auto& [tolerance, floor, direction] = found->second;
  threshold = {direction.value_or(threshold.better), tolerance.value_or(threshold.tolerance),
               floor.value_or(threshold.floor)};
}

}  // namespace

std::string gate_name(std::string_view metric) {
  const model::ShortName* entry = metric == "elapsed" ? nullptr : model::short_name_of(metric);
  return std::string(entry == nullptr ? metric : entry->name);
}

bool has_default_gate(std::string_view metric) {
  return is_time(metric) || std::any_of(default_gates.begin(), default_gates.end(),
                                        [&](const DefaultGate& gate) { return gate.metric == metric; });
}

bool is_time(std::string_view metric) {
  return metric == "kernel_time" || metric == "elapsed" || metric == "duration";
}

std::vector<Gate> gates_for(const CompareOptions::Data& options, bool has_kernel_time, bool are_builds) {
  std::vector<Gate> gates;
  for (const auto& [metric, tolerance, floor] : default_gates) {
    const Threshold usual{Direction::lower, tolerance, floor};
    gates.push_back(
        {std::string(metric), metric == "elapsed" && has_kernel_time ? elapsed_beside_kernel_time : usual});
  }
  for (const std::string_view metric : build_gates) {
    if (are_builds) gates.push_back({std::string(metric), {usual_direction(metric), 0, 0}});
  }
  for (const auto& [metric, unused] : options.overrides) {
    const bool is_build_gate = are_builds && std::count(build_gates.begin(), build_gates.end(), metric) != 0;
    if (!metric.empty() && !has_default_gate(metric) && !is_build_gate)
      gates.push_back({metric, {usual_direction(metric), other_tolerance, 0}});
  }
  // `duration` is whichever time a record has, so what is said of it holds for both.
  const auto ignored = [&](const Gate& gate) {
    return options.ignored.count(gate.metric) != 0 ||
           (is_time(gate.metric) && options.ignored.count("duration") != 0);
  };
  gates.erase(std::remove_if(gates.begin(), gates.end(), ignored), gates.end());
  for (Gate& gate : gates) {
    apply_override(options, "", gate.threshold);
    if (is_time(gate.metric)) apply_override(options, "duration", gate.threshold);
    apply_override(options, gate.metric, gate.threshold);
  }
  return gates;
}

// `duration` is a launch's kernel time, the sum of those for a range in kernels mode, and otherwise the
// elapsed time. Nsight Compute's exports have only that.
std::optional<std::string_view> held_as(const Record& record, std::string_view metric) {
  const bool range = record.kind() == Kind::range;
  if (metric == "kernel_time" && !range && !record.get(metric)) return "duration";
  if (metric != "elapsed") return metric;
  if (!range) return std::nullopt;
  return record.get(metric) || record.get("kernel_time") ? metric : "duration";
}

}  // namespace kprof::analyze
