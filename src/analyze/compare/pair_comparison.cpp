#include "analyze/compare/pair_comparison.hpp"

#include <algorithm>
#include <cmath>

#include "base/text/strings.hpp"
#include "base/text/units.hpp"
#include "symbols/parsed_kernel.hpp"

namespace kprof::analyze {
namespace {

// A clock is read as cycles over time, so it wavers by a little even when it is locked.
constexpr double least_clock_change = 0.02;

std::optional<Estimate> pooled_estimate(const RecordPool& pool, std::string_view metric) {
  std::vector<double> samples;
  for (const Record* record : pool) {
    const auto name = held_as(*record, metric);
    if (!name || !record->get(*name)) continue;
    const Stats stats = record->stats(*name);
    samples.insert(samples.end(), stats.samples.begin(), stats.samples.end());
  }
  if (samples.empty()) return std::nullopt;
  return estimate(std::move(samples));
}

std::string percent_change(double share) {
  return (share > 0 ? "+" : "") + text::fixed(100 * share, 1) + "%";
}

struct ClockChange {
  std::vector<double> ratios;  ///< As judge_time takes them. Empty if no clock changed.
  std::string note;
};

ClockChange clock_change(const Pairing& pairing) {
  ClockChange change;
  std::vector<std::string> notes;
  for (const auto& [metric, title] :
       {std::pair("sm_clock", "SM clock "), std::pair("dram_clock", "DRAM clock ")}) {
    const auto before = pooled_estimate(pairing.base, metric);
    const auto after = pooled_estimate(pairing.current, metric);
    const bool known = before && after && before->median > 0 && after->median > 0;
    const double share = known ? after->median / before->median - 1 : 0;
    const bool changed = std::isfinite(share) && std::abs(share) > least_clock_change;
    change.ratios.push_back(changed ? before->median / after->median : 1);
    if (changed) notes.push_back(title + percent_change(share));
  }
  if (notes.empty()) return {};
  change.note = text::join(notes, ", ");
  return change;
}

std::string before_and_after(const std::string& before, const std::string& after) {
  return before == after ? before : before + " -> " + after;
}

std::string pair_detail(const Pairing& pairing) {
  std::vector<std::string> parts;
  const auto before = pairing.base[0]->launch();
  const auto after = pairing.current[0]->launch();
  if (before && after && before->kernel && after->kernel) {
    // The name of the pair is the function's, which for all of CUTLASS's kernels is the same.
    const std::string old_name = symbols::short_name(*before->kernel);
    const std::string new_name = symbols::short_name(*after->kernel);
    if (old_name != before->kernel->function || new_name != after->kernel->function)
      parts.push_back(before_and_after(old_name, new_name));
    // Some exports of Nsight Compute lack the grid.
    if (before->grid.size() != 0 && after->grid.size() != 0) {
      parts.push_back("grid " +
                      before_and_after(text::shape_text(before->grid), text::shape_text(after->grid)));
    }
    parts.push_back("block " +
                    before_and_after(text::shape_text(before->block), text::shape_text(after->block)));
    const bool both_mangled =
        text::starts_with(before->kernel->mangled, "_Z") && text::starts_with(after->kernel->mangled, "_Z");
    if (both_mangled && before->kernel->function == after->kernel->function &&
        before->kernel->mangled != after->kernel->mangled) {
      parts.emplace_back("new signature");
    }
  }
  if (pairing.base.size() > 1 || pairing.current.size() > 1) {
    parts.push_back(
        before_and_after(std::to_string(pairing.base.size()), std::to_string(pairing.current.size())) +
        (before ? " launches" : " entries"));
  }
  return text::join(parts, ", ");
}

}  // namespace

RecordComparison compare_pair(const Pairing& pairing, const std::vector<Gate>& gates) {
  RecordComparison result;
  const Record& first = *pairing.base[0];
  result.name = first.full_name();
  result.current_name = pairing.current[0]->full_name();
  result.labels = first.labels();
  result.rank = first.rank();
  result.detail = pair_detail(pairing);
  for (const Record* record : pairing.base) result.base_ids.push_back(record->id());
  for (const Record* record : pairing.current) result.current_ids.push_back(record->id());

  const ClockChange clock = clock_change(pairing);
  for (const auto& [name, threshold] : gates) {
    const auto before = pooled_estimate(pairing.base, name);
    const auto after = pooled_estimate(pairing.current, name);
    if (!before || !after) continue;
    MetricComparison& metric = result.metrics.emplace_back();
    metric.metric = name;
    metric.direction = threshold.better;
    metric.base = before->median;
    metric.current = after->median;
    metric.base_samples = before->samples;
    metric.current_samples = after->samples;
    const double change = (after->median - before->median) / std::abs(before->median);
    if (std::isfinite(change)) metric.change = change;
    metric.allowed = threshold.allowed(before->median);
    metric.noise = before->noise + after->noise;
    metric.verdict = is_time(name) ? judge_time(*before, *after, threshold, clock.ratios)
                                   : judge_change(*before, *after, threshold);
    if (is_time(name)) metric.note = clock.note;
    result.verdict = std::max(result.verdict, metric.verdict);
  }
  return result;
}

bool all_have(const RecordPool& pool, std::string_view metric) {
  return std::all_of(pool.begin(), pool.end(), [&](const Record* record) {
    const auto name = held_as(*record, metric);
    return !name || record->get(*name);
  });
}

bool any_has(const RecordPool& pool, std::string_view metric) {
  return std::any_of(pool.begin(), pool.end(), [&](const Record* record) {
    const auto name = held_as(*record, metric);
    return name && record->get(*name);
  });
}

std::string pair_title(const std::string& name, const Labels& labels, std::optional<int> rank) {
  std::vector<std::string> parts;
  for (const Label& label : labels) parts.push_back(label.key + "=" + label.value);
  return name + (parts.empty() ? "" : " [" + text::join(parts, ", ") + "]") +
         (rank ? " on rank " + std::to_string(*rank) : "");
}

}  // namespace kprof::analyze
