#include <algorithm>
#include <cmath>

#include "analyze/findings/rules.hpp"
#include "base/text/strings.hpp"
#include "base/text/units.hpp"

namespace kprof::analyze {
namespace {

// In percent of peak.
constexpr double near_peak_from = 80;
constexpr double underused_below = 60;
constexpr double bound_by_a_lead_of = 10;
constexpr double idle_below = 50;
constexpr double above_any_use = 1000;

struct Unit {
  const char* metric;
  const char* name;
  const char* advice;
};

constexpr const char* dram_advice =
    "Move fewer bytes: fuse with the kernel before or after, use narrower types, or tile for reuse.";
constexpr const char* l2_advice =
    "Ask L2 for fewer sectors: coalesce, and reuse data through shared memory or registers.";
constexpr const char* l1_advice =
    "Remove bank conflicts and scattered accesses, use wider loads, and keep reused values in registers.";
constexpr const char* compute_advice =
    "Execute fewer instructions, or move work to an idler pipe; the `compute` metrics show which is busy.";

constexpr std::array memory_units = {
    Unit{"dram_throughput", "DRAM", dram_advice},
    Unit{"l2_throughput", "L2", l2_advice},
    Unit{"l1_throughput", "L1", l1_advice},
};

// Each is one constituent of a throughput, so it is a lower bound of that throughput.
constexpr std::array overview_units = {
    Unit{"dram_throughput", "DRAM", dram_advice},
    Unit{"l2_activity", "L2", l2_advice},
    Unit{"l1_activity", "L1", l1_advice},
    Unit{"issue_activity", "instruction issue",
         "Execute fewer instructions: "
         "use wider loads and packed or fused arithmetic, and hoist index computation."},
    Unit{"tensor_activity", "the tensor pipe",
         "Only less work, or a narrower precision, will make it much faster."},
};

// The unit whose use lies nearest to `target`, and that use. Null if none was measured.
template <class Units>
std::pair<const Unit*, double> unit_nearest(const Record::Data& record, const Units& units, double target) {
  std::pair<const Unit*, double> nearest{nullptr, 0};
  for (const Unit& unit : units) {
    const auto use = record.find(unit.metric);
    if (!use) continue;
    if (nearest.first == nullptr || std::abs(*use - target) < std::abs(nearest.second - target))
      nearest = {&unit, *use};
  }
  return nearest;
}

// `elapsed` and `kernel_time` are set side by side only where one trace gave both.
std::optional<Finding> find_traced_idleness(const Record::Data& range, double elapsed) {
  const bool whole = range.detail && range.detail->selected_launches == range.detail->launches;
  if (!whole || range.span.start == model::no_time || range.replay != Replay::none) return std::nullopt;
  const auto kernels = range.find("kernel_time");
  if (!kernels || *kernels <= 0 || *kernels * 100 >= elapsed * idle_below) return std::nullopt;
  return Finding{"mostly_idle",
                 "Its kernels ran for " + text::quantity(*kernels, "ns") + " of the " +
                     text::quantity(elapsed, "ns") + " that it lasted.",
                 "Look in the trace for what fills the gaps: "
                 "host work, copies or synchronisation. A CUDA graph removes launch gaps.",
                 {{"kernel_time", *kernels}, {"elapsed", elapsed}}};
}

std::optional<Finding> find_idleness(const Record::Data& record) {
  if (record.kind != Kind::range || record.replay == Replay::kernel) return std::nullopt;
  const auto busy = record.find("gpu_activity");
  if (!busy) {
    const auto elapsed = record.find("elapsed");
    return elapsed ? find_traced_idleness(record, *elapsed) : std::nullopt;
  }
  if (*busy >= idle_below) return std::nullopt;
  return Finding{"mostly_idle",
                 "The GPU had work for only " + percent(*busy) +
                     " of this range, so its rates and percentages mostly describe the gaps.",
                 "Use `kernels` mode to judge the kernels themselves. To close the gaps, move host work out "
                 "of the range or launch a CUDA graph.",
                 {{"gpu_activity", *busy}}};
}

bool fills_less_than_a_wave(const Evidence& evidence) {
  if (evidence.waves) return *evidence.waves < 1;
  const auto& detail = evidence.record.detail;
  if (!evidence.sms || !detail || detail->kernels.empty()) return false;
  return std::all_of(detail->kernels.begin(), detail->kernels.end(), [&](const KernelCount& kernel) {
    return static_cast<double>(kernel.grid.size()) < *evidence.sms;
  });
}

Finding judge_underuse(const Evidence& evidence, const std::string& both) {
  if (!fills_less_than_a_wave(evidence)) {
    return {"latency_bound",
            both + ": warps mostly wait, and no unit is the limit.",
            "Give the SMs more to overlap: more resident warps, or more independent loads in each thread. "
            "The `stalls` metrics show what they wait for.",
            {}};
  }
  const auto share = evidence.waves ? percent(*evidence.waves * 100) + " of the" : "fewer than the";
  return {"underfilled",
          both + ": the grid has " + share + " blocks that the GPU holds at once.",
          "Launch more blocks: batch the inputs, split the work more finely, or run other kernels beside it.",
          {}};
}

Finding judge_throughputs(const Evidence& evidence, double compute, double memory) {
  const auto both = "Compute is at " + percent(compute) + " of peak and memory at " + percent(memory);
  if (std::max(compute, memory) < underused_below) return judge_underuse(evidence, both);

  // Memory's figure is that of its busiest part. The highest of the three need not be it: L1's is measured
  // only while the SM is active.
  const auto [part, use] = unit_nearest(evidence.record, memory_units, memory);
  const bool named = part != nullptr && std::abs(use - memory) < bound_by_a_lead_of;
  const auto in_memory = named ? both + ", with " + part->name + " its busiest part." : both + ".";
  const char* memory_advice = named ? part->advice : dram_advice;
  if (std::max(compute, memory) >= near_peak_from) {
    // The load and store pipe counts towards both, so a tie is a matter of memory instructions.
    if (compute > memory + 0.5) return {"near_peak", both + ".", compute_advice, {}};
    return {"near_peak", in_memory, memory_advice, {}};
  }
  if (compute - memory >= bound_by_a_lead_of) return {"compute_bound", both + ".", compute_advice, {}};
  if (memory - compute >= bound_by_a_lead_of) return {"memory_bound", in_memory, memory_advice, {}};
  return {"balanced",
          both + ".",
          "Easing one leaves the other as the limit. Cut what costs both: "
          "memory instructions and their address arithmetic.",
          {}};
}

std::optional<Finding> judge_lower_bounds(const Record::Data& record) {
  constexpr auto blurred =
      static_cast<unsigned>(Mark::overlapped) | static_cast<unsigned>(Mark::undersampled);
  const bool sampled = record.span.start != model::no_time && record.passes == 0;
  if (sampled && (record.marks & blurred) != 0) return std::nullopt;
  const auto [unit, use] = unit_nearest(record, overview_units, above_any_use);
  if (unit == nullptr) return std::nullopt;
  const auto message =
      std::string("The busiest unit seen is ") + unit->name + ", at " + percent(use) + " of its peak.";
  if (use >= near_peak_from) return Finding{"near_peak", message, unit->advice, {{unit->metric, use}}};
  // Sampled curves cover too few units to rank them.
  if (sampled) return std::nullopt;
  return Finding{"busiest_unit",
                 message,
                 "A unit that was not measured may be busier: a verdict needs all of the `basic` metrics.",
                 {{unit->metric, use}}};
}

}  // namespace

std::optional<Finding> find_bottleneck(const Evidence& evidence) {
  const Record::Data& record = evidence.record;
  if (auto idle = find_idleness(record)) return idle;
  const auto compute = record.find("compute_throughput");
  const auto memory = compute ? record.find("memory_throughput") : std::nullopt;
  if (!compute || !memory) return judge_lower_bounds(record);
  Finding finding = judge_throughputs(evidence, *compute, *memory);
  finding.figures = figures_of(record, {"compute_throughput", "memory_throughput", "dram_throughput",
                                        "l2_throughput", "l1_throughput", "waves"});
  return finding;
}

}  // namespace kprof::analyze
