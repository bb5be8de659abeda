#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "model/model.hpp"

namespace kprof::analyze {

/// The standard deviation of a time, as a share of it, over all points of a sweep. It comes from the steps
/// between a point's successive times, so drift and a few stray times do not inflate it.
class SweepJitter {
 public:
  static double log_of(double nanoseconds) { return std::log(std::max(nanoseconds, 1.0)); }

  /// One point's times, in the order in which they were taken.
  void add(const std::vector<double>& times) {
    for (std::size_t i = 1; i < times.size(); ++i)
      steps_.push_back(std::abs(log_of(times[i]) - log_of(times[i - 1])));
  }

  /// It is raised where it rests on few steps. Nothing if no point has two times.
  [[nodiscard]] std::optional<double> estimate() const {
    constexpr double median_step_of_unit_jitter = 0.954;
    if (steps_.empty()) return std::nullopt;
    return model::stats_of(steps_).median / median_step_of_unit_jitter *
           (1 + 4.0 / static_cast<double>(steps_.size()));
  }

 private:
  std::vector<double> steps_;
};

}  // namespace kprof::analyze
