#include <cmath>
#include <random>

#include "analyze/compare/statistics.hpp"
#include "kprof/compare.hpp"
#include "made_reports.hpp"
#include "support/errors.hpp"

using namespace kprof;

namespace {

Comparison compare_one(const made::Samples& base, const made::Samples& current,
                       const CompareOptions& options = {}) {
  return compare(made::report({made::range("r", base)}), made::report({made::range("r", current)}), options);
}

Verdict verdict_on(const char* metric, const std::vector<double>& base, const std::vector<double>& current,
                   const CompareOptions& options = {}) {
  return compare_one({{metric, base}}, {{metric, current}}, options).verdict;
}

/// Runs of ten samples, with 2% noise in times and 0.2% in counts.
class NoisyRuns {
 public:
  made::Samples next(double slowdown = 1, double more_instructions = 1) {
    return {{"kernel_time", around(1e5 * slowdown, 0.02)},
            {"elapsed", around(1.1e5 * slowdown, 0.02)},
            {made::instructions, around(1e7 * more_instructions, 0.002)},
            {"lts__t_sectors.sum", around(1e6, 0.002)},
            {"dram__bytes.sum", around(3e7, 0.002)}};
  }

 private:
  std::vector<double> around(double mean, double noise) {
    std::vector<double> samples(10);
    for (double& sample : samples) sample = mean * (1 + noise * normal_(engine_));
    return samples;
  }

  std::mt19937 engine_{2026};
  std::normal_distribution<double> normal_;
};

}  // namespace

TEST_CASE("an estimate is the median and a box plot's notch") {
  const auto estimate = analyze::estimate({9, 1, 8, 2, 7, 3, 6, 4, 5});
  CHECK(estimate.value == 5);
  CHECK(estimate.noise == doctest::Approx(1.58 * (7 - 3) / 3));
  CHECK(analyze::estimate({4, 1}).value == 2.5);
  CHECK(analyze::estimate({4}).noise == 0);
}

TEST_CASE("at most 1% of equal runs raise an alarm, even when inconclusive counts as one") {
  NoisyRuns runs;
  int alarms = 0;
  for (int i = 0; i < 1000; ++i)
    alarms += compare_one(runs.next(), runs.next(), CompareOptions().fail_on_inconclusive()).passed() ? 0 : 1;
  CHECK(alarms <= 10);
}

TEST_CASE("at least 99% of 10% slowdowns and of 3% rises in instructions are caught") {
  NoisyRuns runs;
  int slowdowns = 0;
  int rises = 0;
  for (int i = 0; i < 1000; ++i) {
    const auto base = runs.next();
    slowdowns += compare_one(base, runs.next(1.10)).verdict == Verdict::regressed ? 1 : 0;
    rises += compare_one(base, runs.next(1, 1.03)).verdict == Verdict::regressed ? 1 : 0;
  }
  CHECK(slowdowns >= 990);
  CHECK(rises >= 990);
}

TEST_CASE("an improvement passes") {
  NoisyRuns runs;
  const Comparison comparison = compare_one(runs.next(), runs.next(0.8));
  CHECK(comparison.verdict == Verdict::improved);
  CHECK(comparison.passed());
}

TEST_CASE("single samples are judged by the tolerance, which is tight for instructions and wide for DRAM") {
  CHECK(verdict_on(made::instructions, {1e8}, {1.009e8}) == Verdict::unchanged);
  CHECK(verdict_on(made::instructions, {1e8}, {1.03e8}) == Verdict::regressed);
  CHECK(verdict_on("lts__t_sectors.sum", {1e8}, {1.03e8}) == Verdict::regressed);
  CHECK(verdict_on("dram__bytes.sum", {1e8}, {1.08e8}) == Verdict::unchanged);
  CHECK(verdict_on("elapsed", {1e5}, {1.1e5}) == Verdict::regressed);
}

TEST_CASE("the floor decides where the baseline is zero or small") {
  const char* conflicts = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum";
  CHECK(verdict_on(conflicts, {0}, {40}) == Verdict::unchanged);
  CHECK(verdict_on(conflicts, {0}, {40}, CompareOptions().floor("bank_conflicts", 0)) == Verdict::regressed);
  CHECK_FALSE(compare_one({{conflicts, {0}}}, {{conflicts, {1e6}}}).records[0].metrics[0].change);
  CHECK(verdict_on("kernel_time", {2000}, {2400}) == Verdict::unchanged);
  CHECK(verdict_on("kernel_time", {2000}, {2400}, CompareOptions().set("floor", "kernel_time=0.1us")) ==
        Verdict::regressed);
}

TEST_CASE("noise as large as the change is inconclusive, and fails only on request") {
  const made::Samples base{{"kernel_time", {7e4, 8e4, 1e5, 1.2e5, 1.3e5}}};
  const made::Samples slower{{"kernel_time", {8e4, 9e4, 1.1e5, 1.3e5, 1.4e5}}};
  CHECK(compare_one(base, base).verdict == Verdict::inconclusive);
  CHECK(compare_one(base, slower).verdict == Verdict::inconclusive);
  CHECK(compare_one(base, slower).passed());
  CHECK_FALSE(compare_one(base, slower, CompareOptions().set("fail_on", "inconclusive")).passed());
}

TEST_CASE("one stray sample neither raises an alarm nor hides a regression") {
  const std::vector<double> strayed{1e5, 1e5, 1.01e5, 0.99e5, 9e5};
  CHECK(verdict_on("kernel_time", {1e5, 1e5, 1e5}, strayed) == Verdict::unchanged);
  CHECK(verdict_on("kernel_time", strayed, {1.2e5, 1.2e5, 1.2e5}) == Verdict::regressed);
}

TEST_CASE("a changed clock is allowed for") {
  const auto at = [](double gigahertz, double time) {
    return made::Samples{{"gpc__cycles_elapsed.avg.per_second", {gigahertz * 1e9}}, {"kernel_time", {time}}};
  };
  const Comparison throttled = compare_one(at(1.5, 1e5), at(1.0, 1.5e5));
  CHECK(throttled.verdict == Verdict::unchanged);
  CHECK(throttled.records[0].metrics[0].note == "SM clock -33.3%");
  CHECK(compare_one(at(1.5, 1e5), at(1.0, 1e5)).verdict == Verdict::unchanged);
  CHECK(compare_one(at(1.5, 1e5), at(1.0, 1.25e5)).verdict == Verdict::inconclusive);
  CHECK(compare_one(at(1.5, 1e5), at(1.0, 1.7e5)).verdict == Verdict::regressed);
  CHECK(compare_one(at(1.0, 1.5e5), at(1.5, 1e5)).verdict == Verdict::unchanged);
  CHECK(compare_one(at(1.0, 1.5e5), at(1.5, 1.5e5)).verdict == Verdict::inconclusive);
  CHECK(compare_one(at(1.0, 1.5e5), at(1.5, 0.8e5)).verdict == Verdict::improved);
}

TEST_CASE("options override a gate by any of its names, add gates and drop them") {
  for (const char* tolerance :
       {"instructions=5%", "smsp__inst_executed.sum=5%", "5%", "l2_sectors=1%,instructions=5%"}) {
    CHECK(verdict_on(made::instructions, {1e8}, {1.03e8}, CompareOptions().set("tolerance", tolerance)) ==
          Verdict::unchanged);
  }
  CHECK(verdict_on("kernel_time", {1e5}, {1.1e5}, CompareOptions().tolerance("duration", 0.2)) ==
        Verdict::unchanged);
  CHECK(verdict_on(made::instructions, {1e8}, {0.9e8}, CompareOptions().set("direction", "equal")) ==
        Verdict::regressed);
  CHECK(verdict_on("lts__t_sector_hit_rate.pct", {80}, {60},
                   CompareOptions().tolerance("l2_hit_rate", 0.1)) == Verdict::regressed);
  CHECK(verdict_on("spills", {80}, {60}, CompareOptions().tolerance("spills", 0.1)) == Verdict::improved);
  NoisyRuns runs;
  CHECK(compare_one(runs.next(), runs.next(2), CompareOptions().ignore("duration")).passed());
}

TEST_CASE("a metric that the baseline had and that is gone fails, unless it is ignored") {
  const made::Samples all{{made::instructions, {1e6}}, {"kernel_time", {1e5}}, {"lts__t_requests.sum", {9}}};
  const Comparison comparison = compare_one(all, made::count(1e6));
  CHECK(comparison.failures == std::vector<std::string>{"r no longer has kernel_time, lts__t_requests.sum"});
  CHECK(compare_one(all, made::count(1e6), CompareOptions().set("ignore", "kernel_time,lts__t_requests.sum"))
            .passed());
  CHECK(compare_one(made::count(1e6), all).passed());
}

TEST_CASE("a required metric must be on both sides") {
  const auto options = CompareOptions().require("instructions");
  const made::Samples time{{"kernel_time", {1e5}}};
  CHECK(compare_one(made::count(1), made::count(1), options).passed());
  CHECK(compare_one(time, time, options).failures ==
        std::vector<std::string>{"r lacks the required instructions"});
}

TEST_CASE("a mistake in the options names its cause") {
  CHECK_ERROR(CompareOptions().set("tolerance", "kernel_time=5"), "it takes a percentage");
  CHECK_ERROR(CompareOptions().set("tolerance", ""), "it takes a percentage");
  CHECK_ERROR(CompareOptions().set("tolerance", "-1%"), "from 0");
  CHECK_ERROR(CompareOptions().floor("x", std::nan("")), "finite");
  CHECK_ERROR(CompareOptions().set("pair", "old"), "old=new");
  CHECK_ERROR(CompareOptions().set("allow_different", "clock"), "gpu, mode, cache");
  CHECK_ERROR(verdict_on("kernel_time", {1}, {1}, CompareOptions().tolerance("kernel_tim", 0.1)),
              "did you mean \"kernel_time\"");
}
