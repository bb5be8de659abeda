#include "analyze/compare/suite.hpp"

#include <algorithm>
#include <cmath>

#include "analyze/compare/pair_comparison.hpp"
#include "base/text/strings.hpp"

namespace kprof::analyze {
namespace {

std::string percent_of_log(double log_ratio) { return text::fixed(100 * std::expm1(log_ratio), 1) + "%"; }

}  // namespace

// A user who gives a tolerance or a direction has said what a regression is.
bool Suite::applies_to(const Gate& gate) const {
  const auto has_tolerance = [&](const std::string& name) {
    const auto found = options_.overrides.find(name);
    return found != options_.overrides.end() && found->second.tolerance;
  };
  return is_time(gate.metric) && gate.threshold.better == Direction::lower && !has_tolerance("") &&
         !has_tolerance("duration") && !has_tolerance(gate.metric);
}

void Suite::add(const Pairing& pairing, const std::vector<Gate>& gates) {
  for (const Gate& gate : gates) {
    const auto change = applies_to(gate) ? suite_time(pairing, gate) : std::nullopt;
    if (!change) continue;
    Times& times = metrics_[gate.metric];
    if (times.index.try_emplace({pairing.base[0], pairing.current[0]}, times.changes.size()).second)
      times.changes.push_back(*change);
  }
}

void Suite::estimate_noise() {
  for (auto& [metric, times] : metrics_) {
    if (times.changes.size() >= smallest_suite) times.noise = suite_noise(times.changes);
  }
}

void Suite::revise(const Pairing& pairing, RecordComparison& record) {
  for (auto& [name, times] : metrics_) {
    const auto found = times.index.find({pairing.base[0], pairing.current[0]});
    if (found == times.index.end() || times.noise.allowances.empty()) continue;
    const std::string& wanted = name;
    MetricComparison& metric =
        *std::find_if(record.metrics.begin(), record.metrics.end(),
                      [&](const MetricComparison& each) { return each.metric == wanted; });
    const double change = times.changes[found->second].change;
    const auto [noise, may_be_stray] = times.noise.allowances[found->second];
    metric.noise = std::max(metric.noise, metric.base * std::abs(std::expm1(std::copysign(noise, change))));
    if (metric.verdict == Verdict::improved && std::abs(change) < noise) metric.verdict = Verdict::unchanged;
    if (metric.verdict != Verdict::regressed || (change >= noise && !may_be_stray)) continue;
    metric.verdict = Verdict::inconclusive;
    ++(may_be_stray ? times.strays : times.excused);
    add_note(metric, may_be_stray ? "one sample, which may be a stray" : "within the suite's noise");
  }
  record.verdict = Verdict::unchanged;
  for (const MetricComparison& metric : record.metrics)
    record.verdict = std::max(record.verdict, metric.verdict);
}

std::vector<std::string> Suite::notes() const {
  std::vector<std::string> notes;
  for (const auto& [metric, times] : metrics_) {
    const SuiteNoise& noise = times.noise;
    const std::string records = text::counted(times.changes.size(), "record");
    if (noise.trend == SuiteNoise::Trend::all_slower) {
      notes.push_back(metric + " rose across the suite, by a median of " +
                      percent_of_log(noise.median_change) + " over " + records +
                      "; look for a cause that they share, in the build or on the machine");
    } else if (noise.trend == SuiteNoise::Trend::many_slower) {
      notes.push_back(metric + " clearly rose in " + std::to_string(noise.slower) + " of " + records +
                      " and fell in " + std::to_string(noise.faster) + ", which is too one-sided for noise");
    } else if (noise.drift > largest_drift) {
      notes.push_back(metric + " changed in many of the " + records + ": the changes scatter by " +
                      percent_of_log(noise.drift) + ", and no more than " + percent_of_log(largest_drift) +
                      " is taken for drift");
    }
    if (times.excused > 0) {
      notes.push_back(metric + " rose in " + text::counted(times.excused, "record") +
                      " by no more than chance gives in a suite of " + std::to_string(times.changes.size()) +
                      ", whose drift between the two runs is " +
                      (noise.drift > largest_drift ? "taken as " : "") +
                      percent_of_log(std::min(noise.drift, largest_drift)));
    }
    if (times.strays > 0) {
      notes.push_back(metric + " rose in " + text::counted(times.strays, "record") +
                      " with one sample, which may be a stray; measure with repeats to tell");
    }
  }
  return notes;
}

}  // namespace kprof::analyze
