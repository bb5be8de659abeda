#pragma once

#include <cstdint>
#include <optional>

#include "nvidia/source/pc_sampler.hpp"

namespace kprof::collect {

/// What a session or a measurement asks of every kernel's period.
struct PeriodPolicy {
  std::int64_t sample_interval = 0;  ///< The user's choice, in ns. Zero leaves the choice to kprof.
  /// No launch is starved of samples to save a new sampler, because one table compares all the kernels.
  bool starves_no_launch = false;
};

/// Chooses how often one kernel is sampled, from the samples that its earlier launches gave. A period is an
/// exponent: each SM is sampled once in 2^period cycles.
///
/// A new period costs a new sampler. So the sampler's present period stays as long as it neither starves the
/// kernel of samples nor risks filling the hardware's buffer.
class SamplingPeriod {
 public:
  explicit SamplingPeriod(const PeriodPolicy& policy = {});

  /// For another grid of the same kernel, with `size_ratio` times the threads, before its first launch.
  [[nodiscard]] SamplingPeriod for_other_grid(double size_ratio) const;
  /// The kernel's samples so far have been reported, so it needs new ones.
  void start_new_record();

  [[nodiscard]] int choose(std::optional<int> present) const;
  /// `samples` includes those that CUPTI named no instruction for.
  void learn(int period, std::int64_t samples, std::int64_t dropped, bool overflowed);

  /// Whether it has learnt from any launch.
  [[nodiscard]] bool is_known() const { return cycles_.has_value(); }
  /// Whether the kernel has never given a sample, not even at the shortest period. It is true only once.
  bool take_silence();

 private:
  [[nodiscard]] int period_for(double samples) const;

  std::optional<int> wanted_;  // the user's, until it overflows
  bool starves_no_launch_;
  int first_;
  std::optional<double> cycles_;  // of one launch, added up over the SMs
  bool overflowed_ = false;       // the last launch did, so `cycles_` may be far too low
  int shortest_ = nvidia::PcSampler::shortest_period;
  std::int64_t samples_ = 0;
  std::int64_t launches_ = 0;
  enum class Silence : std::uint8_t { none, found, taken } silence_ = Silence::none;
};

}  // namespace kprof::collect
