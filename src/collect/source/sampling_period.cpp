#include "collect/source/sampling_period.hpp"

#include <algorithm>
#include <cmath>

#include "collect/core/line_collector.hpp"

namespace kprof::collect {
namespace {

// On a hundred SMs this gives a kernel of 5 us about 2,000 samples, and one of 50 ms still fits the buffer.
constexpr int first_period = 9;

// The samples of one launch.
constexpr double fewest_samples = 2'000;
constexpr double best_samples = 16'000;
constexpr double samples_for_a_guess =
    250'000;  // a guess can be a hundred times off either way, and still do
constexpr double most_samples = 4e6;
constexpr double samples_that_overflow = 64e6;  // a guess, for a buffer of 512 MB

// A kernel that starves at another kernel's period gets its own for no more launches than this.
constexpr std::int64_t most_favoured_launches = 16;

// GPUs run at 1.4 to 2.8 GHz, and a period is only ever a power of two.
constexpr double nominal_cycles_per_ns = 2;

int period_of_at_most(double cycles, int shortest) {
  return std::clamp(std::ilogb(std::max(cycles, 1.0)), shortest, nvidia::PcSampler::longest_period);
}

}  // namespace

SamplingPeriod::SamplingPeriod(const PeriodPolicy& policy)
    : starves_no_launch_(policy.starves_no_launch), first_(first_period) {
  if (policy.sample_interval == 0) return;
  wanted_ = period_of_at_most(static_cast<double>(policy.sample_interval) * nominal_cycles_per_ns, shortest_);
}

SamplingPeriod SamplingPeriod::for_other_grid(double size_ratio) const {
  SamplingPeriod other({0, starves_no_launch_});
  other.wanted_ = wanted_;
  const double samples = overflowed_ ? best_samples : samples_for_a_guess;
  other.first_ = cycles_ ? period_of_at_most(*cycles_ * size_ratio / samples, first_period) : first_;
  return other;
}

void SamplingPeriod::start_new_record() { samples_ = launches_ = 0; }

int SamplingPeriod::period_for(double samples) const {
  return period_of_at_most(*cycles_ / samples, shortest_);
}

int SamplingPeriod::choose(std::optional<int> present) const {
  if (wanted_) return *wanted_;
  if (!cycles_) return present && std::abs(*present - first_) <= 2 ? *present : first_;
  const bool is_sated =
      !starves_no_launch_ && (samples_ >= ample_samples || launches_ >= most_favoured_launches);
  const bool suits =
      present && *present >= period_for(most_samples) && (is_sated || *present <= period_for(fewest_samples));
  return suits ? *present : period_for(best_samples);
}

void SamplingPeriod::learn(int period, std::int64_t samples, std::int64_t dropped, bool overflowed) {
  ++launches_;
  samples_ += samples;
  overflowed_ = overflowed;
  if (overflowed) wanted_.reset();
  const double taken = overflowed ? samples_that_overflow : static_cast<double>(samples + dropped);
  const double cycles = std::ldexp(std::max(taken, 1.0), period);
  // A launch with no samples shows only that the kernel is shorter than the period.
  cycles_ = taken == 0 ? std::min(cycles, cycles_.value_or(cycles)) : cycles;
  // The hardware drops samples that come faster than it can write them out.
  if (dropped * 20 > samples) shortest_ = std::max(shortest_, std::min(period + 2, first_period + 2));
  if (taken == 0 && samples_ == 0 && (wanted_ || period == shortest_) && silence_ == Silence::none)
    silence_ = Silence::found;
}

bool SamplingPeriod::take_silence() {
  if (silence_ != Silence::found) return false;
  silence_ = Silence::taken;
  return true;
}

}  // namespace kprof::collect
