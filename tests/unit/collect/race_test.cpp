// The stopping rule, and the order in which a sweep times its points.
#include "collect/measure/race.hpp"

#include <doctest/doctest.h>

#include <functional>
#include <numeric>

#include "model/model.hpp"

namespace {

using kprof::StoppedBy;
using kprof::collect::Race;
using kprof::collect::TimingRule;
using namespace std::chrono_literals;

kprof::MeasureOptions::Data timing_options(std::optional<double> precision,
                                           std::optional<std::chrono::nanoseconds> limit = {}) {
  kprof::MeasureOptions::Data options;
  options.precision = precision;
  options.time_limit = limit;
  return options;
}

/// `time_of` takes a point, and how often it has run. Gives each point's times, without its warm-up.
std::vector<std::vector<double>> run_race(Race& race, std::size_t points,
                                          const std::function<double(std::size_t, std::size_t)>& time_of) {
  std::vector<std::vector<double>> times(points);
  for (std::size_t point = 0; point < points; ++point) race.add_warm_up(point, time_of(point, 0));
  for (auto round = race.next_round(); !round.empty(); round = race.next_round()) {
    for (const std::size_t point : round)
      race.add_sample(point, times[point].emplace_back(time_of(point, times[point].size() + 1)), 1ms);
  }
  return times;
}

}  // namespace

// The ranks are those of a printed table of the binomial distribution: 1 of 6, 2 of 10, 6 of 20, 40 of 100.
TEST_CASE("the noise of a median is the textbook interval between two order statistics") {
  for (const auto& [count, rank] : {std::pair{6, 1}, {10, 2}, {20, 6}, {100, 40}}) {
    std::vector<double> samples(count);
    std::iota(samples.begin(), samples.end(), 1);
    const double median = (count + 1) / 2.0;
    CHECK(kprof::model::median_noise(samples) == doctest::Approx((median - rank) / median));
  }
}

TEST_CASE("with no rule the number of repeats is fixed") {
  const TimingRule rule(timing_options({}));
  CHECK_FALSE(rule.stops_at({1, 2, 3, 4}, 1h));
  CHECK(rule.stops_at({1, 2, 3, 4, 5}, 0s) == StoppedBy::repeats);
}

TEST_CASE("a precision is met by six close samples, and given up after two seconds") {
  const TimingRule rule(timing_options(0.01));
  CHECK_FALSE(rule.stops_at({100, 100, 100, 100, 100}, 0s));
  CHECK(rule.stops_at({100, 100, 100, 100, 100, 101}, 0s) == StoppedBy::precision);
  CHECK_FALSE(rule.stops_at({100, 100, 100, 100, 100, 102}, 1999ms));
  CHECK(rule.stops_at({100, 100, 100, 100, 100, 102}, 2s) == StoppedBy::time_limit);
}

TEST_CASE("a time limit never cuts the repeats short, and without a precision it is all used") {
  const TimingRule rule(timing_options({}, 10ms));
  CHECK_FALSE(rule.stops_at({1, 1}, 1h));
  CHECK_FALSE(rule.stops_at(std::vector<double>(50, 1), 9ms));
  CHECK(rule.stops_at(std::vector<double>(50, 1), 10ms) == StoppedBy::time_limit);
}

TEST_CASE("a race samples a clearly slower point once, unless it does not prune") {
  for (const bool prunes : {true, false}) {
    Race race(2, timing_options(0.02), prunes);
    const auto times =
        run_race(race, 2, [](std::size_t point, std::size_t) { return point == 0 ? 2000 : 1000; });
    CHECK(times[0].size() == (prunes ? 1 : 6));
    CHECK(race.stopped_by(0) == (prunes ? StoppedBy::slower : StoppedBy::precision));
    CHECK(race.stopped_by(1) == StoppedBy::precision);
  }
}

TEST_CASE("one disturbed run does not cost the fastest point the race") {
  for (const std::size_t disturbed : {0, 1}) {
    Race race(10, timing_options(0.02), true);
    const auto times = run_race(race, 10, [&](std::size_t point, std::size_t run) {
      return point != 3 ? 1200 : run == disturbed ? 9000 : 1000;
    });
    CHECK(kprof::model::stats_of(times[3]).median == 1000);
    CHECK(race.stopped_by(3) == StoppedBy::precision);
  }
}

TEST_CASE("points come back into a race whose leader was only lucky") {
  Race race(10, timing_options(0.02), true);
  run_race(race, 10, [](std::size_t point, std::size_t run) {
    return point != 0 ? 1000 + 100 * point : run < 2 ? 500 : 5000;
  });
  CHECK(race.stopped_by(0) == StoppedBy::slower);
  CHECK(race.stopped_by(1) == StoppedBy::precision);
}

TEST_CASE("equal points on a GPU that slows by a tenth get nearly equal medians") {
  Race race(10, timing_options({}, 30ms), false);
  double now = 0;
  const auto times = run_race(race, 10, [&](std::size_t, std::size_t) { return 3000 + ++now; });
  for (const auto& each : times)
    CHECK(kprof::model::stats_of(each).median == doctest::Approx(3160).epsilon(0.004));
}
