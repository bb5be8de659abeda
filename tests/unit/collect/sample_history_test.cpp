#include "collect/trace/sample_history.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <random>

#include "collect/trace/sampler.hpp"

using namespace kprof;
using namespace kprof::collect;

namespace {

SampleHistory one_metric_samples(const std::vector<Curve::Sample>& samples) {
  SampleHistory history;
  for (const auto& sample : samples) history.add(sample.span, &sample.value, 1);
  return history;
}

SampleSums sums_over(const SampleHistory& history, Span span) {
  SampleSums sums;
  history.sum_within(span, sums);
  return sums;
}

}  // namespace

TEST_CASE("an average weights each sample by the time it shares with the span") {
  const auto history = one_metric_samples({{{0, 100}, 10}, {{100, 200}, 50}, {{200, 300}, 90}});
  CHECK(sums_over(history, {50, 200}).average(0, 150) == doctest::Approx((10 * 50 + 50 * 100) / 150.0));
  CHECK(sums_over(history, {100, 200}).average(0, 100) == 50);
  CHECK(sums_over(history, {190, 230}).average(0, 40) == 80);
}

TEST_CASE("a span is undersampled if it is shorter than a sample that it touches") {
  const auto history = one_metric_samples({{{0, 100}, 1}, {{100, 400}, 1}});
  CHECK_FALSE(sums_over(history, {0, 100}).undersampled(100));
  CHECK(sums_over(history, {0, 99}).undersampled(99));
  CHECK(sums_over(history, {0, 150}).undersampled(150));
}

TEST_CASE("a span that samples cover by less than nine tenths has no average") {
  const auto history = one_metric_samples({{{0, 90}, 7}, {{200, 300}, 9}, {{300, 400}, NAN}});
  CHECK(sums_over(history, {0, 100}).average(0, 100) == 7);
  CHECK(std::isnan(sums_over(history, {1, 101}).average(0, 100)));
  CHECK_FALSE(sums_over(history, {100, 200}).covers(100));
  CHECK(std::isnan(sums_over(history, {250, 350}).average(0, 100)));
}

TEST_CASE("a sample that reaches back into the previous one is cut, or left out") {
  SampleHistory history;
  const double value = 1;
  history.add({0, 100}, &value, 1);
  CHECK(history.add({98, 200}, &value, 1).value_or(Span{}).start == 100);
  CHECK_FALSE(history.add({150, 200}, &value, 1));
  CHECK(sums_over(history, {0, 200}).time == 200);
}

TEST_CASE("kernel time within a span equals the naive sum, in any order of arrival and after forgetting") {
  std::mt19937 random(5);  // NOLINT(cert-msc*): the same cases each run
  const auto some_span = [&](std::int64_t from) {
    const std::int64_t start = from + static_cast<std::int64_t>(random() % 300);
    return Span{start, start + static_cast<std::int64_t>(random() % 120)};
  };
  KernelHistory history;
  std::vector<Span> all;
  for (std::int64_t now = 0; now < 6000; now += 30) {
    for (int i = 0; i < 3; ++i) history.add(all.emplace_back(some_span(now)));
    if (now % 900 == 0) history.forget_until(now);
    const Span asked = some_span(now);
    std::int64_t expected = 0;
    for (const Span kernel : all) {
      expected +=
          std::max<std::int64_t>(0, std::min(kernel.end, asked.end) - std::max(kernel.start, asked.start));
    }
    REQUIRE(history.time_within(asked) == expected);
  }
}

TEST_CASE("kernels that only touch do not overlap") {
  KernelHistory kernels;
  for (const Span span : {Span{0, 10}, Span{10, 20}, Span{19, 30}}) kernels.add(span);
  const auto overlapped = [&](Span span) {
    SampledSpan sampled;
    sampled.extend(span, kernels, {});
    return sampled.overlapped(span.end - span.start);
  };
  CHECK_FALSE(overlapped({0, 10}));
  CHECK(overlapped({10, 20}));
  CHECK(overlapped({19, 30}));
}

TEST_CASE("a growing span takes in its gaps once, and survives the forgetting of its past") {
  auto samples = one_metric_samples({{{0, 100}, 10}, {{100, 200}, 20}, {{200, 300}, 30}, {{300, 400}, 40}});
  KernelHistory kernels;
  for (const Span span : {Span{100, 150}, Span{0, 120}, Span{350, 400}}) kernels.add(span);
  SampledSpan range;
  range.extend({100, 150}, kernels, samples);
  range.extend({0, 120}, kernels, samples);
  kernels.forget_until(150);
  samples.forget_until(150);
  range.extend({350, 400}, kernels, samples);
  CHECK(range.duration() == 400);
  CHECK(range.samples().average(0, 400) == 25);
  CHECK_FALSE(range.overlapped(50 + 120 + 50));
  CHECK(range.overlapped(50 + 120));
}

TEST_CASE("only Turing and GA100 are sampled by cycles") {
  for (const char* chip : {"TU104", "TU116", "GA100"}) CHECK(plan_sampling(0, chip, 1000).by_cycles);
  for (const char* chip : {"GA102", "GA10B", "AD102", "GH100"})
    CHECK_FALSE(plan_sampling(0, chip, 1000).by_cycles);
}

TEST_CASE("the sample buffer stays between 64 and 512 MiB") {
  CHECK(plan_sampling(0, "GH100", 1).hardware_buffer_bytes == 512U << 20U);
  CHECK(plan_sampling(0, "GH100", INT64_MAX).hardware_buffer_bytes == 64U << 20U);
}

TEST_CASE("the sample image holds half a second, even at two cycles a nanosecond") {
  CHECK(plan_sampling(0, "GH100", 200'000).samples_per_decode == 2501);
  CHECK(plan_sampling(0, "GA100", 200'000).samples_per_decode == 5001);
}
