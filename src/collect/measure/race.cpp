#include "collect/measure/race.hpp"

#include <algorithm>
#include <cmath>

#include "analyze/sweep/sweep_jitter.hpp"

namespace kprof::collect {
namespace {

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
  analyze::SweepJitter sweep_jitter;
  for (std::size_t point = 0; point < runners_.size(); ++point) {
    const Runner& runner = runners_[point];
    if (runner.is_withdrawn || runner.samples.empty()) continue;
    std::vector<double> times = runner.samples;
    if (runner.warm_up) times.insert(times.begin(), *runner.warm_up);
    sweep_jitter.add(times);
    // A disturbance only ever slows a run, so of the middle two times the faster counts.
    std::sort(times.begin(), times.end());
    standings[point] = {analyze::SweepJitter::log_of(times[(times.size() - 1) / 2]),
                        static_cast<double>(times.size())};
  }

  const double jitter = sweep_jitter.estimate().value_or(INFINITY);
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
