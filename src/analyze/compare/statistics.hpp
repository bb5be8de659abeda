#pragma once

#include <cstddef>
#include <vector>

#include "kprof/compare.hpp"

// Telling a change from noise.
namespace kprof::analyze {

/// One disturbed run, as when another process takes the GPU for a moment, may take this many times as long.
constexpr double largest_stray_factor = 2.5;

/// A clock is read as cycles over time, so it wavers by this share even when it is locked.
constexpr double least_clock_change = 0.02;
/// In nanoseconds. The GPU's timer ticks every 32 ns, so samples that agree exactly may still be a tick away
/// from the truth.
constexpr double two_timer_ticks = 64;

double mean_of(const std::vector<double>& values);
double squares_about_mean(const std::vector<double>& values);

/// A figure and how well it is known.
struct Estimate {
  double value = 0;
  /// Two figures that lie further apart than the sum of their noises differ, with at least 95% confidence.
  /// A single sample has no noise.
  double noise = 0;
  std::size_t samples = 0;
};

/// The median of at least one sample. Its noise is a box plot's notch, 1.58 IQR / sqrt(n), which one stray
/// sample in five does not widen.
Estimate estimate(std::vector<double> samples);
/// The mean of at least one sample. Its noise is two standard errors.
Estimate estimate_mean(const std::vector<double>& samples);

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
