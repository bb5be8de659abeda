#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "collect/core/settings.hpp"

namespace kprof::collect {

/// When a measurement, or a sweep's point, has been timed often enough. It holds no state.
class TimingRule {
 public:
  explicit TimingRule(const MeasureOptions::Data& options);

  /// Nothing while another sample is wanted. `spent` is the host's time that the samples took.
  [[nodiscard]] std::optional<StoppedBy> stops_at(const std::vector<double>& times,
                                                  std::chrono::nanoseconds spent) const;
  /// How many samples to take before asking again. It grows, because asking sorts the samples.
  static std::size_t next_batch(std::size_t samples) { return 1 + samples / 32; }

 private:
  std::size_t least_;
  std::optional<double> precision_;
  std::optional<std::chrono::nanoseconds> time_limit_;
};

}  // namespace kprof::collect
