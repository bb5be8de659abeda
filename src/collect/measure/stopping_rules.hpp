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
  if (progress.launches == 0 || progress.samples >= ample_samples || progress.keeps_failing) return false;
  return runs < (progress.samples == 0 ? most_runs_without_samples : most_runs);
}

}  // namespace kprof::collect
