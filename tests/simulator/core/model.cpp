#include "core/model.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/call.hpp"

namespace sim {

enum class Quantity {
  none,
  elapsed_ns,
  busy_ns,
  elapsed_cycles,
  busy_cycles,
  resident_warps,
  warps,
  threads,
  blocks,
  instructions,
  bytes_read,
  bytes_written,
  bytes
};

/// A counter whose name holds `part` counts `factor` times the quantity.
struct CounterRule {
  const char* part;
  Quantity quantity;
  double factor;
  double peak;  ///< For one unit in one cycle.
};

namespace {

// Peaks that depend on the GPU.
constexpr double kAllOfDram = -1;
constexpr double kAllWarpSlots = -2;
constexpr double kEveryScheduler = -3;
constexpr double kEveryLane = -4;

// The first match wins. The imagined kernel streams memory with no conflicts, divergence, FP64 or tensor
// work.
constexpr std::array<CounterRule, 44> kCounterRules = {{
    {"gpu__time_duration", Quantity::elapsed_ns, 1, 1},
    {"gpu__time_active", Quantity::busy_ns, 1, 1},
    {"__cycles_elapsed", Quantity::elapsed_cycles, 1, 1},
    {"warps_launched", Quantity::warps, 1, 1},
    {"threads_launched", Quantity::threads, 1, 32},
    {"ctas_launched", Quantity::blocks, 1, 1},
    {"conflicts", Quantity::none, 0, 1},
    {"divergent", Quantity::none, 0, 1},
    {"fp64", Quantity::none, 0, 1},
    {"executed_op_d", Quantity::none, 0, 2},
    {"tensor", Quantity::none, 0, 1},
    {"_local", Quantity::none, 0, 1},
    {"dram__bytes_read", Quantity::bytes_read, 1, kAllOfDram},
    {"dram__bytes_op_read", Quantity::bytes_read, 1, kAllOfDram},
    {"dram__read", Quantity::bytes_read, 1, kAllOfDram},
    {"dram__sectors_read", Quantity::bytes_read, 1.0 / 32, kAllOfDram},
    {"dram__sectors_op_read", Quantity::bytes_read, 1.0 / 32, kAllOfDram},
    {"dram__bytes_write", Quantity::bytes_written, 1, kAllOfDram},
    {"dram__bytes_op_write", Quantity::bytes_written, 1, kAllOfDram},
    {"dram__write", Quantity::bytes_written, 1, kAllOfDram},
    {"dram__sectors_write", Quantity::bytes_written, 1.0 / 32, kAllOfDram},
    {"dram__sectors_op_write", Quantity::bytes_written, 1.0 / 32, kAllOfDram},
    {"dram__sectors", Quantity::bytes, 1.0 / 32, kAllOfDram},
    {"dram_", Quantity::bytes, 1, kAllOfDram},
    {"gpu__compute_memory", Quantity::bytes, 1, kAllOfDram},
    {"__cycles_active", Quantity::busy_cycles, 1, 1},
    {"__warps_active", Quantity::resident_warps, 1, kAllWarpSlots},
    {"thread_inst_executed_op", Quantity::instructions, 4, kEveryLane},
    {"thread_inst_executed", Quantity::instructions, 32, kEveryLane},
    {"inst_executed_", Quantity::instructions, 1.0 / 256, kEveryScheduler},
    {"__inst_executed", Quantity::instructions, 1, kEveryScheduler},
    {"__inst_issued", Quantity::instructions, 1, kEveryScheduler},
    {"__issue_active", Quantity::instructions, 1, kEveryScheduler},
    {"sm__throughput", Quantity::instructions, 1, kEveryScheduler},
    {"l1tex__t_requests", Quantity::warps, 1, 1},
    {"wavefronts", Quantity::warps, 1, 1},
    {"l1tex__t_sectors", Quantity::warps, 4, 4},
    {"l1tex__t_bytes", Quantity::warps, 128, 128},
    {"lookup_hit", Quantity::bytes, 1.0 / 64, 2},
    {"lookup_miss", Quantity::bytes, 1.0 / 64, 2},
    {"lts__t_sectors", Quantity::bytes, 1.0 / 32, 2},
    {"lts__throughput", Quantity::bytes, 1, 64},
    {"l1tex__throughput", Quantity::bytes, 1, 64},
    {"lts__t_bytes", Quantity::bytes, 1, 64},
}};

struct RatioRule {
  const char* part;
  double ratio, max_rate;
};

constexpr std::array<RatioRule, 7> kRatioRules = {{
    {"per_inst_executed", 32, 32},
    {"sectors_per_request", 4, 32},
    {"bytes_per_sector", 32, 32},
    {"threads_uniform", 1, 1},
    {"hit_rate", 0.5, 1},
    {"warp_latency_per_inst", 8, 64},
    {"stalled_long_scoreboard", 3, 64},
}};

double units_of(std::string_view unit, const Gpu& gpu) {
  if (unit == "sm" || unit == "l1tex" || unit == "idc") return gpu.sms;
  if (unit == "smsp") return 4 * gpu.sms;
  if (unit == "tpc") return gpu.sms / 2.0;
  if (unit == "gpc") return std::ceil(gpu.sms / 18.0);
  if (unit == "lts") return std::min(96, 8 * gpu.bus_bits / 64);
  if (unit == "dram") return gpu.bus_bits / (gpu.bus_bits > 1024 ? 128.0 : 32.0);
  return 1;
}

/// From 0.02 to 0.3, fixed by the name.
double arbitrary_share(std::string_view name) {
  uint32_t hash = 2166136261U;
  for (const char c : name) hash = (hash ^ static_cast<uint8_t>(c)) * 16777619U;
  return (2 + hash % 29) / 100.0;
}

double ratio_of(std::string_view counter, std::string_view suffix) {
  RatioRule found{"", arbitrary_share(counter), 1};
  for (const RatioRule& rule : kRatioRules) {
    if (contains(counter, rule.part)) found = rule;
  }
  if (suffix == ".max_rate") return found.max_rate;
  return suffix == ".pct" ? 100 * found.ratio / found.max_rate : found.ratio;
}

double peak_of(const CounterRule& rule, const Gpu& gpu, double units, double cycles_per_ns) {
  if (rule.peak == kAllOfDram) return rule.factor * gpu.dram_bytes_per_ns() / cycles_per_ns / units;
  if (rule.peak == kAllWarpSlots) return gpu.threads_per_sm / 32.0 * gpu.sms / units;
  if (rule.peak == kEveryScheduler) return 4 * gpu.sms / units;
  if (rule.peak == kEveryLane) return 128 * gpu.sms / units;
  return rule.peak;
}

double resident_warps_per_sm(const Operation& operation, const Gpu& gpu) {
  constexpr double kAchievedShare = 0.9;
  const int fit = gpu.resident_blocks(operation.threads_per_block(), operation.registers,
                                      uint64_t{operation.static_shared} + operation.dynamic_shared);
  const double wanted = std::ceil(static_cast<double>(operation.blocks()) / gpu.sms);
  return std::min<double>(wanted, fit) * operation.warps_per_block() * kAchievedShare;
}

}  // namespace

// A name is [group.]unit__counter[.rollup][.submetric].
Formula::Formula(std::string name, const Gpu& gpu) : name_(std::move(name)), gpu_(&gpu) {
  const std::string_view whole = name_;
  const size_t underscores = std::min(whole.find("__"), whole.size());
  const size_t begin = whole.find_last_of(".:", underscores) + 1;
  const size_t end = std::min(whole.find('.', underscores), whole.size());
  const std::string_view unit = whole.substr(begin, underscores - begin);
  const std::string_view counter = whole.substr(begin, end - begin);
  const std::string_view suffix = whole.substr(end);
  if (suffix == ".ratio" || suffix == ".pct" || suffix == ".max_rate") {
    form_ = Form::ratio;
    basis_ = Basis::per_active;
    arbitrary_ = ratio_of(counter, suffix);
    return;
  }

  sum_name_ = std::string(counter) + ".sum";
  summed_ = suffix.substr(0, 4) == ".sum";
  units_ = units_of(unit, gpu);
  cycles_per_ns_ = unit == "dram" ? gpu.memory_clock_khz / 1e6 : gpu.cycles_per_ns();
  arbitrary_ = arbitrary_share(counter);
  const auto* rule = std::find_if(kCounterRules.begin(), kCounterRules.end(),
                                  [&](const CounterRule& r) { return contains(counter, r.part); });
  if (rule != kCounterRules.end()) {
    rule_ = rule;
    peak_ = peak_of(*rule, gpu, units_, cycles_per_ns_);
  }

  const Basis rate_basis = contains(suffix, "active") ? Basis::per_active : Basis::per_elapsed;
  const bool per_second = contains(suffix, "per_second");
  if (contains(suffix, "pct_of_peak")) {
    form_ = Form::percent;
    basis_ = rate_basis;
  } else if (contains(suffix, "peak_sustained_") && !contains(suffix, "per_cycle")) {
    form_ = per_second ? Form::peak_per_second : Form::peak_count;
    basis_ = per_second ? Basis::constant : rate_basis == Basis::per_active ? Basis::sum : Basis::clock;
  } else if (contains(suffix, "peak_")) {
    form_ = Form::peak;
    basis_ = Basis::constant;
  } else if (per_second || contains(suffix, "per_cycle")) {
    form_ = per_second ? Form::per_second : Form::per_cycle;
    basis_ = rate_basis;
  }
  if (rule_ != nullptr &&
      (rule_->quantity == Quantity::elapsed_ns || rule_->quantity == Quantity::elapsed_cycles)) {
    basis_ = form_ == Form::count ? Basis::clock : Basis::constant;
  }
}

bool Formula::counts_busy_time() const {
  return rule_ != nullptr &&
         (rule_->quantity == Quantity::busy_ns || rule_->quantity == Quantity::busy_cycles);
}

double Formula::total_of(const Operation& operation, double cycles) const {
  if (rule_ == nullptr) return operation.warps > 0 ? std::round(arbitrary_ * cycles) * units_ : 0;
  switch (rule_->quantity) {
    case Quantity::none: return 0;
    case Quantity::elapsed_ns:
    case Quantity::busy_ns: return static_cast<double>(operation.duration_ns);
    case Quantity::elapsed_cycles: return cycles * units_;
    case Quantity::busy_cycles: return operation.warps > 0 ? cycles * units_ : 0;
    case Quantity::resident_warps: return resident_warps_per_sm(operation, *gpu_) * gpu_->sms * cycles;
    case Quantity::warps: return operation.warps * rule_->factor;
    case Quantity::threads: return static_cast<double>(operation.blocks()) * operation.threads_per_block();
    case Quantity::blocks: return static_cast<double>(operation.blocks());
    case Quantity::instructions: return operation.instructions * rule_->factor;
    case Quantity::bytes_read: return operation.dram_read * rule_->factor;
    case Quantity::bytes_written: return operation.dram_write * rule_->factor;
    case Quantity::bytes: return (operation.dram_read + operation.dram_write) * rule_->factor;
  }
  return 0;
}

double Formula::value_of(const Operation& operation) const {
  const auto duration = static_cast<double>(std::max<uint64_t>(operation.duration_ns, 1));
  const double cycles = duration * cycles_per_ns_;
  // Warps launched always follow the launch, which may differ from the one recorded.
  const bool follows_launch = contains(name_, "_launched");
  const Recording* recording = follows_launch ? nullptr : operation.recording;
  double total = total_of(operation, cycles);
  if (recording != nullptr) {
    const auto found = recording->values.find(name_);
    if (found != recording->values.end()) return found->second;
    total = recording->value_or(sum_name_, total);
  }
  const double count = summed_ ? total : total / units_;
  const double peak = summed_ ? peak_ * units_ : peak_;
  switch (form_) {
    case Form::count: return count;
    case Form::per_second: return count / duration * 1e9;
    case Form::per_cycle: return count / cycles;
    case Form::percent: return 100 * count / (peak * cycles);
    case Form::peak: return peak;
    case Form::peak_count: return peak * cycles;
    case Form::peak_per_second: return peak * cycles_per_ns_ * 1e9;
    case Form::ratio: return arbitrary_;
  }
  return 0;
}

std::vector<Formula> formulas_for(const std::vector<std::string>& metrics, const Gpu& gpu) {
  std::vector<Formula> formulas;
  formulas.reserve(metrics.size());
  for (const std::string& metric : metrics) formulas.emplace_back(metric, gpu);
  return formulas;
}

}  // namespace sim
