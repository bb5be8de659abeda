#include "analyze/compare/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/model.hpp"

namespace kprof::analyze {

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double squares_about_mean(const std::vector<double>& values) {
  const double mean = mean_of(values);
  return std::accumulate(values.begin(), values.end(), 0.0,
                         [&](double sum, double value) { return sum + (value - mean) * (value - mean); });
}

Estimate estimate(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  const double interquartile = std::max(0.0, model::quantile(samples, 0.75) - model::quantile(samples, 0.25));
  return {model::quantile(samples, 0.5),
          1.58 * interquartile / std::sqrt(static_cast<double>(samples.size())), samples.size()};
}

Estimate estimate_mean(const std::vector<double>& samples) {
  const auto count = static_cast<double>(samples.size());
  const double variance = samples.size() == 1 ? 0 : squares_about_mean(samples) / (count - 1);
  return {mean_of(samples), 2 * std::sqrt(variance / count), samples.size()};
}

double Threshold::allowed(double base) const { return std::max(tolerance * std::abs(base), floor); }

Verdict judge_change(const Estimate& base, const Estimate& current, const Threshold& threshold) {
  const double rise = current.value - base.value;
  double worse = threshold.better == Direction::higher ? -rise : rise;
  if (threshold.better == Direction::equal) worse = std::abs(rise);
  const double allowed = threshold.allowed(base.value);
  const double noise = base.noise + current.noise;

  if (std::abs(rise) > std::max(allowed, noise)) return worse > 0 ? Verdict::regressed : Verdict::improved;
  const bool could_hide_a_change = std::abs(rise) > allowed || (noise > allowed && worse + noise > allowed);
  return could_hide_a_change ? Verdict::inconclusive : Verdict::unchanged;
}

Verdict judge_time(const Estimate& base, const Estimate& current, const Threshold& threshold,
                   const std::vector<double>& clock_ratios) {
  std::vector<Verdict> verdicts{judge_change(base, current, threshold)};
  for (const double ratio : clock_ratios) {
    verdicts.push_back(
        judge_change({base.value * ratio, base.noise * ratio, base.samples}, current, threshold));
  }
  const auto [least, most] = std::minmax_element(verdicts.begin(), verdicts.end());
  if (*least == *most) return *most;
  const bool same_cycles = verdicts[1] == Verdict::unchanged;
  return same_cycles || *most <= Verdict::improved ? Verdict::unchanged : Verdict::inconclusive;
}

}  // namespace kprof::analyze
