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
constexpr double most_samples = 4e6;
constexpr double samples_that_overflow = 64e6;  // a guess, for a buffer of 512 MB

// A kernel that starves at another kernel's period gets its own for no more launches than this.
constexpr std::int64_t most_favoured_launches = 16;

}  // namespace

int SamplingPeriod::period_for(double samples) const {
  return std::clamp(std::ilogb(std::max(*cycles_ / samples, 1.0)), shortest_,
                    nvidia::PcSampler::longest_period);
}

int SamplingPeriod::choose(std::optional<int> present) const {
  if (!cycles_) return present && std::abs(*present - first_period) <= 2 ? *present : first_period;
  const bool is_sated = samples_ >= ample_samples || launches_ >= most_favoured_launches;
  const bool suits =
      present && *present >= period_for(most_samples) && (is_sated || *present <= period_for(fewest_samples));
  return suits ? *present : period_for(best_samples);
}

void SamplingPeriod::learn(int period, std::int64_t samples, std::int64_t dropped, bool overflowed) {
  ++launches_;
  samples_ += samples;
  const double taken = overflowed ? samples_that_overflow : static_cast<double>(samples + dropped);
  const double cycles = std::ldexp(std::max(taken, 1.0), period);
  // A launch with no samples shows only that the kernel is shorter than the period.
  cycles_ = taken == 0 ? std::min(cycles, cycles_.value_or(cycles)) : cycles;
  // The hardware drops samples that come faster than it can write them out.
  if (dropped * 20 > samples) shortest_ = std::max(shortest_, std::min(period + 2, first_period + 2));
  if (taken == 0 && samples_ == 0 && period == shortest_ && silence_ == Silence::none)
    silence_ = Silence::found;
}

bool SamplingPeriod::take_silence() {
  if (silence_ != Silence::found) return false;
  silence_ = Silence::taken;
  return true;
}

}  // namespace kprof::collect
