#pragma once

#include <vector>

#include "collect/core/line_collector.hpp"
#include "collect/measure/repeats.hpp"

// When a measurement has run its work often enough. These are pure functions.
namespace kprof::collect {

/// For counters and times: `wanted` repeats, or fewer if one is unusable.
inline bool wants_another_repeat(const std::vector<Repeat>& taken, int wanted) {
  return static_cast<int>(taken.size()) < wanted && (taken.empty() || taken.back().back().usable());
}

/// For source lines: runs until the PC samples are ample, or until more runs would not help.
inline bool wants_another_sampled_run(int runs, const SamplingProgress& progress) {
  constexpr int most_runs = 100;
  // By then a short kernel has had the shortest period and CUPTI's own, and a long one a period that fits.
  constexpr int most_runs_without_samples = 8;
  if (runs == 0) return true;
  if (progress.launches == 0 || progress.samples >= ample_samples || progress.keeps_failing ||
      progress.overflowed)
    return false;
  return runs < (progress.samples == 0 ? most_runs_without_samples : most_runs);
}

/// Runs that lack a launch would blame the other kernels' lines, so they are discarded. Each overflow makes
/// the kernel's period about 2,000 times as long.
inline bool wants_fresh_start(int fresh_starts, const SamplingProgress& progress) {
  constexpr int most_fresh_starts = 3;
  return progress.overflowed && fresh_starts < most_fresh_starts;
}

}  // namespace kprof::collect
