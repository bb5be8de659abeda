// How often `compare` fails a suite on a model of timing noise, against the same gate with each time judged
// alone, which a tolerance of 5% asks for. The arguments are the trials for each row and the seed.
#include <algorithm>
#include <iostream>
#include <optional>

#include "base/text/strings.hpp"
#include "kprof/compare.hpp"
#include "support/noisy_suite.hpp"

namespace {

struct Row {
  noisy::Suite suite;
  noisy::Slowdown slowdown;
  /// A percentage of the trials: the most false alarms, or the fewest slowdowns caught.
  std::optional<double> target;
};

std::string percent(double share) { return kprof::text::number(std::round(100 * share)) + "%"; }

std::string title_of(const Row& row) {
  const auto& [suite, slowdown, target] = row;
  const std::string what = slowdown.records == 0 ? "false alarms"
                                                 : "caught, " + std::to_string(slowdown.records) +
                                                       " slower by " + percent(slowdown.factor - 1);
  return what + ": " + std::to_string(suite.records) + " records, " +
         kprof::text::counted(suite.samples, "sample") + ", " + percent(suite.jitter) +
         (suite.unevenness > 0 ? " uneven" : "") + " jitter, " + percent(suite.drift) + " drift";
}

/// A slowdown is caught only if a record that was slowed has regressed.
bool raises_alarm(const kprof::Comparison& comparison, const noisy::Slowdown& slowdown) {
  if (slowdown.records == 0) return !comparison.passed();
  return std::any_of(comparison.records.begin(), comparison.records.begin() + slowdown.records,
                     [](const auto& record) { return record.verdict == kprof::Verdict::regressed; });
}

void run(const Row& row, int trials, std::uint64_t seed) {
  const auto each_alone = kprof::CompareOptions().tolerance("kernel_time", 0.05);
  std::mt19937_64 seeds(seed);
  double as_a_suite = 0;
  double alone = 0;
  for (int trial = 0; trial < trials; ++trial) {
    noisy::Runs runs(row.suite, seeds());
    const kprof::Report base = runs.next();
    const kprof::Report current = runs.next(row.slowdown);
    if (raises_alarm(kprof::compare(base, current), row.slowdown)) ++as_a_suite;
    if (raises_alarm(kprof::compare(base, current, each_alone), row.slowdown)) ++alone;
  }
  const double rate = 100 * as_a_suite / trials;
  std::cout << title_of(row) << " | " << kprof::text::fixed(rate, 1) << "% | "
            << kprof::text::fixed(100 * alone / trials, 1) << "% with each time judged alone | - | ";
  if (!row.target) {
    std::cout << "- | -\n";
    return;
  }
  const bool is_ceiling = row.slowdown.records == 0;
  const bool met = is_ceiling ? rate <= *row.target : rate >= *row.target;
  std::cout << (is_ceiling ? "at most " : "at least ") << *row.target << "% | " << (met ? "met" : "missed")
            << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const int trials = argc > 1 ? std::stoi(argv[1]) : 1000;
    std::uint64_t seed = argc > 2 ? std::stoull(argv[2]) : 1;
    const std::vector<Row> rows{
        {{50, 5, 0.03}, {}, 5},
        {{50, 5, 0.01, 0.02}, {}, 5},
        {{50, 20, 0.01, 0.02}, {}, 5},
        {{50, 20, 0.05}, {}, 5},
        {{50, 1, 0.01}, {}, 10},
        {{50, 5, 0.03}, {1, 1.2}, 90},
        {{50, 5, 0.03}, {50, 1.1}, 95},
        {{50, 1, 0.01}, {50, 1.4}, 95},
        // These have no target. They show what the method does elsewhere, and what it costs.
        {{10, 5, 0.01, 0.02}, {}, {}},
        {{10, 5, 0.03, 0.03}, {}, {}},
        {{200, 5, 0.03, 0.02}, {}, {}},
        {{50, 5, 0.02, 0.01, 0.7}, {}, {}},
        {{50, 5, 0.01}, {1, 1.1}, {}},
        {{50, 5, 0.03}, {1, 1.1}, {}},
        {{50, 5, 0.03}, {10, 1.1}, {}},
        {{50, 5, 0.03}, {25, 1.1}, {}},
    };
    for (const Row& row : rows) run(row, trials, seed++);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
