#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "kprof/record.hpp"

// A GPU's recent kernels and samples, and their totals over a span of time. Spans are half open.
namespace kprof::collect {

/// When kernels ran, selected or not.
class KernelHistory {
 public:
  /// In any order.
  void add(Span kernel);
  /// The kernels' durations inside `span`, added up: two kernels that fill it give twice its length.
  std::int64_t time_within(Span span);
  /// Drops the kernels that ended by then.
  void forget_until(std::int64_t time);

 private:
  void sort();

  // Starts and ends are sorted separately: the number of kernels that run at a moment does not depend on
  // which end belongs to which start.
  std::deque<std::int64_t> starts_;
  std::deque<std::int64_t> ends_;
  std::size_t sorted_ = 0;
};

/// Samples, each weighted by the time that it shares with some spans.
struct SampleSums {
  struct Sum {
    double weighted = 0;
    std::int64_t time = 0;  ///< Covered by samples that have this metric.
  };

  std::vector<Sum> metrics;
  std::int64_t time = 0;
  std::int64_t longest_sample = 0;

  /// NaN unless samples cover nine tenths of `duration`. With less, the average would not stand for the whole
  /// span.
  [[nodiscard]] double average(std::size_t metric, std::int64_t duration) const;
  [[nodiscard]] bool covers(std::int64_t duration) const;
  [[nodiscard]] bool undersampled(std::int64_t duration) const { return duration < longest_sample; }
};

class SampleHistory {
 public:
  /// `count` is the same each time. Returns the part of `span` that follows the last sample; a sample with no
  /// such part is left out.
  std::optional<Span> add(Span span, const double* values, std::size_t count);
  void sum_within(Span span, SampleSums& sums) const;
  /// The end of the last sample.
  [[nodiscard]] std::int64_t until() const { return until_; }
  void forget_until(std::int64_t time);

 private:
  std::deque<Span> spans_;
  std::deque<double> values_;
  std::size_t width_ = 0;
  std::int64_t until_ = INT64_MIN;
};

/// The samples and kernels of a span that grows as a range's work comes in. Only the added parts are looked
/// up, so the history behind a long range can be forgotten.
class SampledSpan {
 public:
  void extend(Span more, KernelHistory& kernels, const SampleHistory& samples);

  [[nodiscard]] bool empty() const { return empty_; }
  [[nodiscard]] Span span() const { return span_; }
  [[nodiscard]] std::int64_t duration() const { return span_.end - span_.start; }
  [[nodiscard]] const SampleSums& samples() const { return samples_; }
  /// Whether other kernels than its own ran in it.
  [[nodiscard]] bool overlapped(std::int64_t own_kernel_time) const { return kernel_time_ > own_kernel_time; }

 private:
  Span span_;
  bool empty_ = true;
  std::int64_t kernel_time_ = 0;
  SampleSums samples_;
};

}  // namespace kprof::collect
