#include "render/comparison/phrases.hpp"

#include <algorithm>
#include <cmath>

#include "base/text/strings.hpp"
#include "base/text/units.hpp"

namespace kprof::render {

std::string comparison_headline(const Comparison& comparison) {
  std::vector<std::string> parts;
  for (const Verdict verdict :
       {Verdict::regressed, Verdict::inconclusive, Verdict::improved, Verdict::unchanged}) {
    const auto count =
        std::count_if(comparison.records.begin(), comparison.records.end(),
                      [&](const RecordComparison& record) { return record.verdict == verdict; });
    if (count > 0) parts.push_back(std::to_string(count) + " " + to_string(verdict));
  }
  const std::string verdicts = parts.empty() ? "no figures to compare" : text::join(parts, ", ");
  if (comparison.passed()) return "passed: " + verdicts;
  if (comparison.verdict == Verdict::regressed) return "failed: " + verdicts;
  // The verdicts alone would not say why.
  return "failed: " + text::counted(comparison.failures.size(), "problem") + " (" + verdicts + ")";
}

std::string against_baseline(double amount, const MetricComparison& metric) {
  const double share = amount / std::abs(metric.base);
  if (amount == 0) return "0.0%";
  return std::abs(share) < 10 ? text::fixed(100 * share, 1) + "%" : text::quantity(amount, metric.unit);
}

std::string signed_change(const MetricComparison& metric) {
  const double rise = metric.current - metric.base;
  return (rise > 0 ? "+" : "") + against_baseline(rise, metric);
}

}  // namespace kprof::render
