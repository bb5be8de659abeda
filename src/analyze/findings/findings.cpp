#include "analyze/findings/findings.hpp"

#include <algorithm>
#include <cmath>

#include "analyze/findings/line_rules.hpp"
#include "analyze/findings/rules.hpp"
#include "base/text/strings.hpp"
#include "symbols/kernel_names.hpp"

namespace kprof::analyze {
namespace {

// Where two rules give the same finding, the first has its say.
constexpr std::array rule_table = {
    judge_grid,
    judge_partial_warp,
    judge_tail,
    judge_theoretical_occupancy,
    judge_local_memory,
    judge_achieved_occupancy,
    judge_coalescing,
    judge_bank_conflicts,
    judge_divergence,
    judge_fp64,
    judge_stalls,
    judge_counted_sectors,
    judge_counted_wavefronts,
    judge_sampled_stalls,
};

std::optional<double> if_positive(std::optional<double> value) {
  return value && *value > 0 ? value : std::nullopt;
}

// In `kernels` and `timeline` modes each launch has a record of its own to say these things.
const KernelCount* only_kernel(const Record::Data& range) {
  const bool counted_whole = range.passes > 0 && range.replay != Replay::kernel;
  if (!counted_whole || !range.detail || range.detail->kernels.size() != 1) return nullptr;
  const KernelCount& kernel = range.detail->kernels.front();
  // NCCL keeps to a few SMs on purpose, so advice on its grid would be wrong.
  if (kernel.kernel && symbols::is_nccl_kernel(kernel.kernel->function)) return nullptr;
  return kernel.count == range.detail->launches ? &kernel : nullptr;
}

Evidence gather_evidence(const Record::Data& record, const Device* device) {
  Evidence evidence{record, {}, {}, {}, {}, {}};
  if (device != nullptr) evidence.sms = if_positive(device->sm_count);
  if (record.kind == Kind::kernel) {
    if (symbols::is_nccl_kernel(record.subject->name)) return evidence;
    if (!evidence.sms) evidence.sms = if_positive(record.find("launch__sm_count"));
    evidence.grid = if_positive(record.find("launch__grid_size"));
    evidence.block = if_positive(record.find("launch__block_size"));
    evidence.waves = record.find("launch__waves_per_multiprocessor");
    evidence.theoretical_occupancy = if_positive(record.find("sm__maximum_warps_per_active_cycle_pct"));
  } else if (const KernelCount* kernel = only_kernel(record)) {
    evidence.grid = if_positive(static_cast<double>(kernel->grid.size()));
    evidence.block = if_positive(static_cast<double>(kernel->block.size()));
  }
  return evidence;
}

std::vector<Finding> judge_record(const Record::Data& record, const Device* device, const HotSpots* lines) {
  if (!record.usable() || record.kind == Kind::copy || record.kind == Kind::memset) return {};
  Evidence evidence = gather_evidence(record, device);
  evidence.lines = lines;

  std::vector<Weighed> found;
  for (const auto rule : rule_table) {
    auto ruling = rule(evidence);
    const auto is_the_same = [&](const Weighed& known) { return known.finding.id == ruling->finding.id; };
    if (ruling && std::none_of(found.begin(), found.end(), is_the_same)) found.push_back(std::move(*ruling));
  }
  std::stable_sort(found.begin(), found.end(), [](auto& a, auto& b) { return a.weight > b.weight; });

  std::vector<Finding> findings;
  if (auto bottleneck = find_bottleneck(evidence)) findings.push_back(std::move(*bottleneck));
  for (auto& weighed : found) findings.push_back(std::move(weighed.finding));
  return findings;
}

}  // namespace

std::string percent(double value) {
  return text::fixed(value, std::abs(value) < 1 && value != 0 ? 1 : 0) + "%";
}

std::vector<std::pair<std::string, double>> figures_of(const Record::Data& record,
                                                       std::initializer_list<Input> inputs) {
  std::vector<std::pair<std::string, double>> figures;
  figures.reserve(inputs.size());
  for (const Input& input : inputs) {
    if (const auto value = record.find(input.name)) {
      figures.emplace_back(input.name, *value);
    } else if (const auto other = value_of(record, input)) {
      figures.emplace_back(input.fallback, *other);
    }
  }
  return figures;
}

std::vector<Finding> find_findings(const Record::Data& record, const Device* device) {
  const auto listing = listing_of(record);
  return listing ? find_findings(record, device, HotSpots(*listing)) : judge_record(record, device, nullptr);
}

std::vector<Finding> find_findings(const Record::Data& record, const Device* device, const HotSpots& lines) {
  std::vector<Finding> findings = judge_record(record, device, &lines);
  for (Finding& finding : findings) {
    if (const auto culprit = culprit_of(finding, lines)) finding.message += " " + culprit->sentence;
  }
  return findings;
}

}  // namespace kprof::analyze
