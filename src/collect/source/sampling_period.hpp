#pragma once

#include <cstdint>
#include <optional>

#include "nvidia/source/pc_sampler.hpp"

namespace kprof::collect {

/// Chooses how often one kernel is sampled, from the samples that its earlier launches gave. A period is an
/// exponent: each SM is sampled once in 2^period cycles.
///
/// A new period costs a new sampler. So the sampler's present period stays as long as it neither starves the
/// kernel of samples nor risks filling the hardware's buffer.
class SamplingPeriod {
 public:
  [[nodiscard]] int choose(std::optional<int> present) const;
  void learn(int period, std::int64_t samples, std::int64_t dropped, bool overflowed);

  /// Whether it has learnt from any launch.
  [[nodiscard]] bool is_known() const { return cycles_.has_value(); }
  /// Whether the kernel has never given a sample, not even at the shortest period. It is true only once.
  bool take_silence();

 private:
  [[nodiscard]] int period_for(double samples) const;

  std::optional<double> cycles_;  // of one launch, added up over the SMs
  int shortest_ = nvidia::PcSampler::shortest_period;
  std::int64_t samples_ = 0;
  std::int64_t launches_ = 0;
  enum class Silence : std::uint8_t { none, found, taken } silence_ = Silence::none;
};

}  // namespace kprof::collect
