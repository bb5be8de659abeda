#include "collect/measure/timing_rule.hpp"

#include "model/model.hpp"

namespace kprof::collect {

TimingRule::TimingRule(const MeasureOptions::Data& options)
    : least_(static_cast<std::size_t>(options.repeats)),
      precision_(options.precision),
      time_limit_(options.time_limit) {
  if (precision_ && !time_limit_) time_limit_ = std::chrono::seconds(2);
}

std::optional<StoppedBy> TimingRule::stops_at(const std::vector<double>& times,
                                              std::chrono::nanoseconds spent) const {
  constexpr std::size_t fewest_for_confidence = 6;
  constexpr std::size_t most_samples = 100'000;  // each is kept in memory, and in the report
  if (times.size() < least_) return std::nullopt;
  if (precision_ && times.size() >= fewest_for_confidence && model::median_noise(times) <= *precision_)
    return StoppedBy::precision;
  if (!time_limit_ || times.size() >= most_samples) return StoppedBy::repeats;
  return spent >= *time_limit_ ? std::optional(StoppedBy::time_limit) : std::nullopt;
}

}  // namespace kprof::collect
