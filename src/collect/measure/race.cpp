#include "collect/measure/race.hpp"

#include <algorithm>
#include <cmath>

#include "model/model.hpp"

namespace kprof::collect {
namespace {

// The standard deviation of a time, as a share of it, from the steps between successive times. Drift and a
// few stray times do not inflate it. It is raised where it rests on few steps.
double jitter_of(const std::vector<double>& steps) {
  constexpr double median_step_of_unit_jitter = 0.954;
  if (steps.empty()) return INFINITY;
  return model::stats_of(steps).median / median_step_of_unit_jitter *
         (1 + 4.0 / static_cast<double>(steps.size()));
}

struct Standing {
  double log_time = INFINITY;
  double times = 0;
};

}  // namespace

MeasureOptions::Data with_sweep_defaults(MeasureOptions::Data options) {
  if (!options.precision && !options.time_limit) options.precision = 0.02;
  return options;
}

Race::Race(std::size_t points, const MeasureOptions::Data& options, bool prunes)
    : runners_(points), rule_(options), prunes_(prunes), least_gap_(options.precision.value_or(0)) {}

void Race::add_warm_up(std::size_t point, double time) { runners_[point].warm_up = time; }

void Race::add_sample(std::size_t point, double time, std::chrono::nanoseconds spent) {
  runners_[point].samples.push_back(time);
  runners_[point].spent += spent;
}

void Race::withdraw(std::size_t point) { runners_[point].is_withdrawn = true; }

// One or two times say nothing of a point's own jitter, so that of the whole sweep stands in for it.
std::vector<bool> Race::find_clearly_slower() const {
  constexpr double standard_errors = 2.5;
  std::vector<Standing> standings(runners_.size());
  std::vector<double> steps;
  for (std::size_t point = 0; point < runners_.size(); ++point) {
    const Runner& runner = runners_[point];
    if (runner.is_withdrawn || runner.samples.empty()) continue;
    std::vector<double> logs;
    if (runner.warm_up) logs.push_back(*runner.warm_up);
    logs.insert(logs.end(), runner.samples.begin(), runner.samples.end());
    for (double& time : logs) time = std::log(std::max(time, 1.0));
    for (std::size_t i = 1; i < logs.size(); ++i) steps.push_back(std::abs(logs[i] - logs[i - 1]));
    // A disturbance only ever slows a run, so of the middle two times the faster counts.
    std::sort(logs.begin(), logs.end());
    standings[point] = {logs[(logs.size() - 1) / 2], static_cast<double>(logs.size())};
  }

  const double jitter = jitter_of(steps);
  const Standing leader =
      *std::min_element(standings.begin(), standings.end(),
                        [](const Standing& a, const Standing& b) { return a.log_time < b.log_time; });
  std::vector<bool> is_slower;
  for (const Standing& standing : standings) {
    const double margin = standard_errors * jitter * std::sqrt(1 / standing.times + 1 / leader.times);
    is_slower.push_back(prunes_ && standing.times > 0 &&
                        standing.log_time - leader.log_time > std::max(margin, least_gap_));
  }
  return is_slower;
}

std::vector<std::size_t> Race::next_round() {
  const std::vector<bool> is_slower = find_clearly_slower();
  std::vector<std::size_t> running;
  for (std::size_t point = 0; point < runners_.size(); ++point) {
    Runner& runner = runners_[point];
    if (runner.is_withdrawn) continue;
    runner.stopped_by = rule_.stops_at(runner.samples, runner.spent);
    if (!runner.stopped_by && is_slower[point]) runner.stopped_by = StoppedBy::slower;
    if (!runner.stopped_by) running.push_back(point);
  }
  std::vector<std::size_t> turns;
  for (std::size_t laps = TimingRule::next_batch(rounds_); laps > 0 && !running.empty(); --laps, ++rounds_) {
    std::shuffle(running.begin(), running.end(), order_);
    turns.insert(turns.end(), running.begin(), running.end());
  }
  return turns;
}

}  // namespace kprof::collect
