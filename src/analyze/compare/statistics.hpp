#pragma once

#include <cstddef>
#include <vector>

#include "kprof/compare.hpp"

// Telling a change from noise.
namespace kprof::analyze {

/// A median and how well it is known.
struct Estimate {
  double median = 0;
  /// A box plot's notch, 1.58 IQR / sqrt(n): two medians whose notches do not overlap differ, with at least
  /// 95% confidence. One stray sample in five does not widen it, and a single sample has none.
  double noise = 0;
  std::size_t samples = 0;
};

/// There must be at least one sample.
Estimate estimate(std::vector<double> samples);

/// What counts as a change for the worse.
struct Threshold {
  Direction better = Direction::lower;
  double tolerance = 0;  ///< A share of the baseline.
  double floor = 0;

  [[nodiscard]] double allowed(double base) const;
};

Verdict judge_change(const Estimate& base, const Estimate& current, const Threshold& threshold);

/// Judges a time across a change of clocks. Each ratio is a baseline's clock over the current one; the SMs'
/// comes first. Work may follow any one of them, or none, so a verdict stands only if it holds either way.
Verdict judge_time(const Estimate& base, const Estimate& current, const Threshold& threshold,
                   const std::vector<double>& clock_ratios);

}  // namespace kprof::analyze
