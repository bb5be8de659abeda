#include "nvidia/counters/counter_image.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "metrics/resolve.hpp"
#include "support/corpus.hpp"
#include "support/errors.hpp"

namespace {

using kprof::nvidia::Bytes;
using kprof::nvidia::CounterApi;
using kprof::nvidia::CounterConfig;
using kprof::nvidia::RangeSum;

std::vector<double> evaluated(const CounterConfig& config, const Bytes& image, std::size_t index = 0) {
  std::vector<double> numbers(config.metrics().size());
  config.evaluate(image, index, numbers.data());
  return numbers;
}

}  // namespace

CORPUS_TEST_CASE("a real image gives its ranges and their known values") {
  const Bytes image = corpus::counter_image("ga102_two_kernels");
  const CounterConfig config("GA102", {"smsp__warps_launched.sum", "dram__bytes.sum"},
                             CounterApi::range_profiler);
  CHECK(kprof::nvidia::range_names(image) == std::vector<std::string>{"0", "1"});
  for (const std::size_t index : {0, 1}) {
    const auto numbers = evaluated(config, image, index);
    CHECK(numbers[0] == 196 * 8);
    CHECK(std::isnan(numbers[1]));
  }
}

CORPUS_TEST_CASE("two ranges of a real image add up") {
  const Bytes image = corpus::counter_image("ga102_two_kernels");
  const CounterConfig config("GA102", {"smsp__warps_launched.sum"}, CounterApi::range_profiler);
  RangeSum sum;
  sum.add(image, 0);
  CHECK(evaluated(config, sum.image())[0] == 1568);
  RangeSum moved = std::move(sum);
  moved.add(image, 1);
  CHECK(evaluated(config, moved.image())[0] == 3136);
  CHECK(kprof::nvidia::range_names(moved.image()).size() == 1);
}

CORPUS_TEST_CASE("ten thousand ranges add up exactly") {
  const Bytes image = corpus::counter_image("ga102_two_kernels");
  RangeSum sum;
  for (std::size_t i = 0; i < 10000; ++i) sum.add(image, i % 2);
  const CounterConfig config("GA102", {"smsp__warps_launched.sum"}, CounterApi::range_profiler);
  CHECK(evaluated(config, sum.image())[0] == 15680000);
}

CORPUS_TEST_CASE("real images that are already gone add up, through a resolved set") {
  const auto resolved = kprof::metrics::resolve(
      kprof::MetricSet("sm__cycles_active.sum,smsp__sass_thread_inst_executed_op_integer_pred_on.sum")
          .remove("duration,warps_launched"),
      "GA107");
  const CounterConfig& config = *resolved->all;
  CHECK(evaluated(config, corpus::counter_image("ga107_vector_add_1")) == std::vector<double>{40183, 300352});
  CHECK(evaluated(config, corpus::counter_image("ga107_vector_add_2")) == std::vector<double>{40238, 300352});
  RangeSum sum;
  sum.add(corpus::counter_image("ga107_vector_add_1"), 0);
  sum.add(corpus::counter_image("ga107_vector_add_2"), 0);
  CHECK(evaluated(config, sum.image()) == std::vector<double>{40183 + 40238, 2 * 300352});
}

CORPUS_TEST_CASE("an image of another chip is refused, with the call") {
  const CounterConfig config("GH100", {"smsp__warps_launched.sum"}, CounterApi::range_profiler);
  CHECK_ERROR(evaluated(config, corpus::counter_image("ga102_two_kernels")),
              "cuptiProfilerHostEvaluateToGpuValues");
}

TEST_CASE("a refused name does not poison the next config") {
  CHECK_ERROR(CounterConfig("GH100", {"launch__grid_size"}, CounterApi::range_profiler),
              "cuptiProfilerHostConfigAddMetrics");
  CHECK(CounterConfig("GH100", {"dram__bytes_read.sum"}, CounterApi::range_profiler).passes() == 1);
}
