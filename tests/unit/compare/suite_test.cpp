#include <cmath>

#include "analyze/compare/distributions.hpp"
#include "analyze/compare/suite_noise.hpp"
#include "kprof/compare.hpp"
#include "made_reports.hpp"
#include "support/errors.hpp"
#include "support/noisy_suite.hpp"

using namespace kprof;

namespace {

using Factors = std::vector<double>;

/// A record for each factor, which takes that many times 100 us. Five samples lie within 0.2% of each other.
Report suite_of(const Factors& factors, int samples = 5, const char* metric = "kernel_time",
                const made::Samples& more = {}) {
  std::vector<made::Draft> drafts;
  for (const double factor : factors) {
    made::Samples values = more;
    for (int i = 0; i < samples; ++i)
      values[metric].push_back(1e5 * factor * (1 + 0.0005 * (i - (samples - 1) / 2.0)));
    drafts.push_back(made::range("t" + std::to_string(drafts.size()), values));
  }
  return made::report(drafts);
}

Comparison against_ones(const Factors& factors, int samples = 5, const CompareOptions& options = {}) {
  return compare(suite_of(Factors(factors.size(), 1), samples), suite_of(factors, samples), options);
}

/// Factors spread evenly from 0.96 to 1.04, a standard deviation of 2.4%, with `first` in place of the first
/// few.
Factors drifting(std::size_t count, const Factors& first = {}) {
  Factors factors = first;
  while (factors.size() < count) factors.push_back(0.96 + 0.01 * static_cast<double>(factors.size() * 4 % 9));
  return factors;
}

Factors steady(std::size_t count, Factors first) {
  first.resize(count, 1);
  return first;
}

std::ptrdiff_t with_verdict(const Comparison& comparison, Verdict verdict) {
  return std::count_if(comparison.records.begin(), comparison.records.end(),
                       [&](const RecordComparison& record) { return record.verdict == verdict; });
}

/// The failures, without the sentences that explain them.
std::string failed_gates(const Comparison& comparison) {
  std::string all;
  for (const std::string& failure : comparison.failures) all += failure.substr(0, failure.find(';'));
  return all;
}

}  // namespace

TEST_CASE("cutoffs and the sign test agree with printed tables") {
  CHECK(analyze::normal_cutoff(0.025) == doctest::Approx(1.95996));
  CHECK(analyze::student_cutoff(analyze::normal_cutoff(0.01), 9) == doctest::Approx(2.821).epsilon(0.01));
  CHECK(analyze::student_cutoff(analyze::normal_cutoff(0.001), 5) == doctest::Approx(5.893).epsilon(0.03));
  CHECK(analyze::student_cutoff(analyze::normal_cutoff(0.0005), 40) == doctest::Approx(3.551).epsilon(0.01));
  CHECK(analyze::sign_test(9, 1) == doctest::Approx(11.0 / 1024));
  CHECK(analyze::sign_test(0, 0) == 1);
  CHECK(analyze::sign_test(2001, 2000) == doctest::Approx(0.5));
}

TEST_CASE("jitter leaves out a stray sample") {
  const double step = std::exp(0.01);
  const auto jitter = analyze::jitter_of({1 / step, 1, step, 1.8}, {5 / step, 5, 5 * step});
  CHECK(std::sqrt(jitter.variance) == doctest::Approx(0.01));
  CHECK(jitter.degrees == 4);
}

TEST_CASE("the drift of a suite is found although a fifth of its times really changed") {
  std::mt19937 engine(7);
  std::normal_distribution<double> drift(0, 0.03);
  std::vector<analyze::SuiteTime> times(1000);
  for (std::size_t i = 0; i < times.size(); ++i) times[i] = {i % 5 == 0 ? -0.4 : drift(engine), 0.05, {}};
  CHECK(analyze::suite_noise(times).drift == doctest::Approx(0.03).epsilon(0.1).scale(0));
}

TEST_CASE("a rise is a regression in a steady suite, and inconclusive in one that drifts as much") {
  CHECK(failed_gates(against_ones(steady(50, {1.07}))) == "t0 regressed in kernel_time");

  const Comparison comparison = against_ones(drifting(50, {1.07}));
  CHECK(comparison.passed());
  CHECK(with_verdict(comparison, Verdict::unchanged) == 49);
  const MetricComparison& time = comparison.records[0].metrics[0];
  CHECK(time.verdict == Verdict::inconclusive);
  CHECK(time.note == "within the suite's noise");
  CHECK(time.noise > 7000);
  CHECK_CONTAINS(comparison.notes.at(0), "in a suite of 50, whose drift between the two runs is 2.");
  CHECK_FALSE(against_ones(drifting(50, {1.07}), 5, CompareOptions().fail_on_inconclusive()).passed());
  CHECK_FALSE(against_ones(drifting(50, {1.15})).passed());
}

TEST_CASE("a fall within the suite's noise is no improvement, but a fall of the whole suite is") {
  CHECK(against_ones(drifting(50, {0.93})).verdict == Verdict::unchanged);
  CHECK(with_verdict(against_ones(Factors(50, 0.93)), Verdict::improved) == 50);
}

TEST_CASE("a given tolerance or direction, a counter and a suite of nine get no allowance") {
  for (const char* tolerance : {"kernel_time=5%", "duration=5%", "5%"})
    CHECK_FALSE(against_ones(drifting(50, {1.07}), 5, CompareOptions().set("tolerance", tolerance)).passed());
  CHECK_FALSE(against_ones(drifting(50, {1.07}), 5, CompareOptions().set("direction", "equal")).passed());
  CHECK(against_ones(drifting(50, {1.07}), 5, CompareOptions().set("tolerance", "instructions=5%")).passed());
  CHECK(against_ones(drifting(50, {1.07}), 5, CompareOptions().set("floor", "kernel_time=1us")).passed());

  CHECK(against_ones(drifting(10, {1.07})).passed());
  CHECK_FALSE(against_ones(drifting(9, {1.07})).passed());
  CHECK_FALSE(compare(suite_of(Factors(50, 1), 1, made::instructions),
                      suite_of(steady(50, {1.02}), 1, made::instructions))
                  .passed());
}

TEST_CASE("a few single samples under 2.5 times slower are inconclusive, and any slower one has regressed") {
  const Comparison few = against_ones(steady(50, {1.2, 2.4, 1.5, 1.9}), 1);
  CHECK(few.passed());
  CHECK(with_verdict(few, Verdict::inconclusive) == 4);
  CHECK_CONTAINS(few.notes.at(0), "4 records with one sample");
  CHECK(failed_gates(against_ones(steady(50, {1.2, 2.6}), 1)) == "t1 regressed in kernel_time");
  CHECK(with_verdict(against_ones(steady(50, Factors(5, 1.5)), 1), Verdict::regressed) == 5);
  CHECK(with_verdict(against_ones(steady(10, Factors(3, 1.5)), 1), Verdict::regressed) == 3);
}

TEST_CASE("a slowdown of the whole suite, or of much of it, is not taken for drift") {
  Factors factors = drifting(50);
  for (double& factor : factors) factor *= 1.1;
  const Comparison all = against_ones(factors);
  CHECK(with_verdict(all, Verdict::regressed) == 50);
  CHECK_CONTAINS(all.notes.at(0), "kernel_time rose across the suite, by a median of 10.0% over 50 records");

  const Comparison many = against_ones(drifting(50, Factors(22, 1.08)));
  CHECK(with_verdict(many, Verdict::regressed) == 22);
  CHECK_CONTAINS(many.notes.at(0), "clearly rose in 22 of 50 records");
  CHECK(with_verdict(against_ones(drifting(10, Factors(7, 1.2))), Verdict::regressed) == 7);
}

TEST_CASE("a machine that is 2% slower today raises no alarm") {
  Factors factors = drifting(50);
  for (double& factor : factors) factor *= 1.02;
  CHECK(against_ones(factors).passed());
  CHECK_FALSE(against_ones(factors, 5, CompareOptions().tolerance("kernel_time", 0.05)).passed());
}

TEST_CASE("a slower clock is no slowdown of the suite") {
  const auto at = [](double gigahertz, Factors factors) {
    for (double& factor : factors) factor /= gigahertz;
    return suite_of(factors, 5, "kernel_time", {{"gpc__cycles_elapsed.avg.per_second", {gigahertz * 1e9}}});
  };
  CHECK(compare(at(1.5, Factors(50, 1)), at(1.2, drifting(50, {1.07}))).passed());
  CHECK_FALSE(compare(at(1.5, Factors(50, 1)), at(1.2, drifting(50, {1.2}))).passed());
}

TEST_CASE("improvements elsewhere do not hide a regression") {
  Factors factors{1.1};
  for (int i = 0; i < 25; ++i) factors.push_back(0.4 + 0.02 * i);
  CHECK(failed_gates(against_ones(steady(50, factors))) == "t0 regressed in kernel_time");

  // With every kernel changed, the suite cannot show its drift.
  factors = {1.35};
  for (int i = 0; i < 49; ++i) factors.push_back(0.2 + 0.015 * i);
  CHECK(failed_gates(against_ones(factors)) == "t0 regressed in kernel_time");
}

TEST_CASE("real changes of many records are not taken for drift") {
  for (const int others : {9, 11, 49, 199}) {
    for (const double most_gained : {0.1, 0.15, 0.3}) {
      Factors factors{1.2};
      for (int i = 0; i < others; ++i) factors.push_back(1 - most_gained * i / others);
      CHECK(failed_gates(against_ones(factors)) == "t0 regressed in kernel_time");
    }
  }

  Factors spread;
  for (int i = 0; i < 50; ++i) spread.push_back(0.8 + 0.4 * i / 49);
  const Comparison comparison = against_ones(spread);
  CHECK(comparison.records.back().verdict == Verdict::regressed);
  CHECK_CONTAINS(comparison.notes.at(0), "kernel_time changed in many of the 50 records");
}

TEST_CASE("a time of zero is judged alone, and does not spoil the suite") {
  const Comparison comparison = compare(suite_of(steady(50, {0})), suite_of(drifting(50, {1, 1.07})));
  CHECK(comparison.failures == std::vector<std::string>{"t0 regressed in kernel_time"});
  CHECK(comparison.records[1].verdict == Verdict::inconclusive);
}

TEST_CASE("noisy suites seldom raise an alarm, and a record that is 20% slower is nearly always caught") {
  int alarms = 0;
  int caught = 0;
  for (int seed = 0; seed < 40; ++seed) {
    noisy::Runs runs({50, 5, 0.02, 0.01}, seed);
    const Report base = runs.next();
    alarms += compare(base, runs.next()).passed() ? 0 : 1;
    caught += compare(base, runs.next({1, 1.2})).records[0].verdict == Verdict::regressed ? 1 : 0;
  }
  CHECK(alarms <= 3);
  CHECK(caught >= 36);
}
