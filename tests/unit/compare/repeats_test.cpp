#include "kprof/compare.hpp"
#include "made_reports.hpp"
#include "support/errors.hpp"

using namespace kprof;

namespace {

using Sizes = std::vector<double>;

/// One entry of the range `step` for each size, with that many million instructions or nanoseconds.
Report steps_of(const Sizes& sizes, const char* metric = made::instructions) {
  std::vector<made::Draft> drafts;
  for (const double size : sizes) drafts.push_back(made::range("step", {{metric, {1e6 * size}}}));
  return made::report(drafts);
}

Comparison compare_steps(const Sizes& base, const Sizes& current, const char* metric = made::instructions) {
  return compare(steps_of(base, metric), steps_of(current, metric));
}

/// The regressed pairs, as sizes before and after.
std::vector<Sizes> regressions(const Comparison& comparison) {
  std::vector<Sizes> found;
  for (const RecordComparison& record : comparison.records) {
    const MetricComparison& metric = record.metrics.at(0);
    if (metric.verdict == Verdict::regressed) found.push_back({metric.base / 1e6, metric.current / 1e6});
  }
  return found;
}

Sizes ones_and(std::size_t ones, Sizes others) {
  others.insert(others.end(), ones, 1);
  return others;
}

}  // namespace

TEST_CASE("one entry that does far more work is caught, however many entries there are") {
  const std::vector<Sizes> expected{{4, 400}};
  CHECK(regressions(compare_steps({1, 1, 1, 1, 4}, {1, 1, 1, 1, 1, 400})) == expected);
  CHECK(regressions(compare_steps({1, 1, 1, 1, 4}, {400, 1, 1, 1, 1})) == expected);
  CHECK(regressions(compare_steps({1, 1, 1, 1, 4}, {1, 400})) == expected);
  CHECK(regressions(compare_steps({1, 4}, {1, 4, 400})) == expected);
}

TEST_CASE("an added small entry is not taken for a large one that improved") {
  const Comparison comparison = compare_steps({1, 1, 1, 1, 4}, {1, 1, 1, 1, 1, 400});
  REQUIRE(comparison.records.size() == 2);
  CHECK(comparison.records[0].verdict == Verdict::unchanged);
  CHECK(comparison.records[0].detail == "4 -> 5 entries");
}

TEST_CASE("entries in another order are unchanged") {
  CHECK(compare_steps({1, 4}, {4, 1}).verdict == Verdict::unchanged);
  CHECK(compare_steps({3, 1, 2, 1}, {1, 2, 1, 3}).verdict == Verdict::unchanged);
}

TEST_CASE("entering a range more often or less often is no regression, whichever entries come or go") {
  for (const Sizes& longer : {Sizes{1, 1, 4, 1, 1, 4}, Sizes{1, 1, 4, 4, 4, 4}, ones_and(50, {4})}) {
    CHECK(compare_steps({1, 1, 4}, longer).verdict == Verdict::unchanged);
    CHECK(compare_steps(longer, {1, 1, 4}).verdict == Verdict::unchanged);
  }
  const Comparison comparison = compare_steps({1, 4}, {1, 2, 3, 4});
  CHECK(comparison.verdict == Verdict::unchanged);
  CHECK(comparison.notes == std::vector<std::string>{"new, so not compared: 2 more entries of step"});
}

TEST_CASE("entries below the largest that grew are caught, also when there are more of them") {
  CHECK(regressions(compare_steps({1, 4, 10}, {1, 6, 10, 1, 6, 10})) == std::vector<Sizes>{{4, 6}});
  CHECK(regressions(compare_steps({1, 1, 1, 1, 4}, {4, 4, 4, 4, 4, 4})) == std::vector<Sizes>{{1, 4}});
  CHECK(compare_steps({1, 4, 10}, {1, 3, 10, 1, 3, 10}).verdict == Verdict::improved);
}

TEST_CASE("launches keep their order") {
  const auto launches = [](double first, double second) {
    return made::report({made::kernel("k", made::count(first)), made::kernel("k", made::count(second))});
  };
  CHECK_FALSE(compare(launches(1e6, 4e6), launches(4e6, 1e6)).passed());
}

TEST_CASE("an added entry that failed is not excused as added") {
  const auto fine = made::range("step", made::count(5));
  const auto broken = made::range("step", {}).status(Status::unstable);
  CHECK(compare(made::report({fine}), made::report({fine, broken})).failures ==
        std::vector<std::string>{"step is now unstable"});
}

TEST_CASE("with times alone, the largest entry counts if it is no stray and moves the mean") {
  const Comparison comparison = compare_steps({1, 1, 1, 1, 4}, {1, 1, 1, 1, 1, 400}, "kernel_time");
  CHECK(regressions(comparison) == std::vector<Sizes>{{4, 400}});
  CHECK(comparison.records[0].metrics[0].note == "largest entry");
  CHECK(compare_steps(ones_and(5, {}), ones_and(4, {2}), "kernel_time").verdict == Verdict::unchanged);
  CHECK(compare_steps(ones_and(500, {}), ones_and(499, {5}), "kernel_time").verdict == Verdict::unchanged);
}

TEST_CASE("the mean catches a minority of entries that got slower") {
  const Comparison comparison = compare_steps(ones_and(100, {}), ones_and(80, Sizes(20, 2)), "kernel_time");
  CHECK(regressions(comparison) == std::vector<Sizes>{{1, 1.2}});
  CHECK(comparison.records[0].metrics[0].note == "mean of the entries");
}

TEST_CASE("the largest of entries whose work rises in small steps is caught") {
  Sizes base;
  for (int i = 0; i < 200; ++i) base.push_back(1000 + 5 * i);
  Sizes current = base;
  for (int i = 1; i <= 10; ++i) current[189 + i] += 10 * i;
  CHECK(regressions(compare_steps(base, current)) == std::vector<Sizes>{{1995, 2095}});
}
