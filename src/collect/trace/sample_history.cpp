#include "collect/trace/sample_history.hpp"

#include <algorithm>
#include <cmath>

namespace kprof::collect {
namespace {

bool mostly_covered(std::int64_t covered, std::int64_t duration) {
  return covered > 0 && covered >= duration - duration / 10;
}

}  // namespace

void KernelHistory::add(Span kernel) {
  starts_.push_back(kernel.start);
  ends_.push_back(kernel.end);
}

// New kernels mostly follow the old ones, so only the old ones that they reach back to are merged.
void KernelHistory::sort() {
  if (sorted_ == starts_.size()) return;
  for (auto* times : {&starts_, &ends_}) {
    const auto fresh = times->begin() + static_cast<std::ptrdiff_t>(sorted_);
    if (!std::is_sorted(fresh, times->end())) std::sort(fresh, times->end());
    std::inplace_merge(std::upper_bound(times->begin(), fresh, *fresh), fresh, times->end());
  }
  sorted_ = starts_.size();
}

std::int64_t KernelHistory::time_within(Span span) {
  sort();
  auto start = std::upper_bound(starts_.begin(), starts_.end(), span.start);
  auto end = std::upper_bound(ends_.begin(), ends_.end(), span.start);
  const std::int64_t running = (start - starts_.begin()) - (end - ends_.begin());
  std::int64_t time = running * (span.end - span.start);
  for (; start != starts_.end() && *start < span.end; ++start) time += span.end - *start;
  for (; end != ends_.end() && *end < span.end; ++end) time -= span.end - *end;
  return time;
}

void KernelHistory::forget_until(std::int64_t time) {
  sort();
  const auto ended = std::upper_bound(ends_.begin(), ends_.end(), time) - ends_.begin();
  starts_.erase(starts_.begin(), starts_.begin() + ended);
  ends_.erase(ends_.begin(), ends_.begin() + ended);
  sorted_ = starts_.size();
}

double SampleSums::average(std::size_t metric, std::int64_t duration) const {
  if (metric >= metrics.size() || !mostly_covered(metrics[metric].time, duration)) return std::nan("");
  return metrics[metric].weighted / static_cast<double>(metrics[metric].time);
}

bool SampleSums::covers(std::int64_t duration) const { return mostly_covered(time, duration); }

std::optional<Span> SampleHistory::add(Span span, const double* values, std::size_t count) {
  // Converting the GPU's clock may put a start a little before the previous end.
  span.start = std::max(span.start, until_);
  if (span.end <= span.start) return std::nullopt;
  values_.insert(values_.end(), values, values + count);
  spans_.push_back(span);
  width_ = count;
  until_ = span.end;
  return span;
}

void SampleHistory::sum_within(Span span, SampleSums& sums) const {
  auto sample =
      std::partition_point(spans_.begin(), spans_.end(), [&](Span s) { return s.end <= span.start; });
  for (; sample != spans_.end() && sample->start < span.end; ++sample) {
    const std::int64_t shared = std::min(sample->end, span.end) - std::max(sample->start, span.start);
    sums.time += shared;
    sums.longest_sample = std::max(sums.longest_sample, sample->end - sample->start);
    sums.metrics.resize(width_);
    auto value = values_.begin() + (sample - spans_.begin()) * static_cast<std::ptrdiff_t>(width_);
    for (SampleSums::Sum& sum : sums.metrics) {
      if (std::isfinite(*value)) {
        sum.weighted += *value * static_cast<double>(shared);
        sum.time += shared;
      }
      ++value;
    }
  }
}

void SampleHistory::forget_until(std::int64_t time) {
  const auto kept = std::partition_point(spans_.begin(), spans_.end(), [&](Span s) { return s.end <= time; });
  values_.erase(values_.begin(),
                values_.begin() + (kept - spans_.begin()) * static_cast<std::ptrdiff_t>(width_));
  spans_.erase(spans_.begin(), kept);
}

void SampledSpan::extend(Span more, KernelHistory& kernels, const SampleHistory& samples) {
  if (empty_) span_ = {more.start, more.start};
  for (const Span added : {Span{more.start, span_.start}, Span{span_.end, more.end}}) {
    if (added.start >= added.end) continue;
    kernel_time_ += kernels.time_within(added);
    samples.sum_within(added, samples_);
  }
  // Work too short for the clock still falls in a sample.
  if (empty_ && more.start == more.end) samples.sum_within({more.start, more.start + 1}, samples_);
  span_ = {std::min(span_.start, more.start), std::max(span_.end, more.end)};
  empty_ = false;
}

}  // namespace kprof::collect
