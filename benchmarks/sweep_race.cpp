// How well a sweep's race finds the best of 200 points whose times jitter by 2%, and with how many runs. The
// times come from a model, so nothing is launched.
#include <cmath>
#include <functional>

#include "collect/measure/race.hpp"
#include "figures.hpp"
#include "model/model.hpp"

namespace {

constexpr std::size_t points = 200;
constexpr int seeds = 1000;
// `measure` warms up once, and then takes five counted and five timed runs.
constexpr double runs_of_measure = 11.0 * points;
// The three finalists and the runner-up each warm up again, and take five counted runs.
constexpr double runs_for_counters = 4 * 6;

using Random = std::mt19937_64;
using Model = std::function<double(Random&, std::size_t point)>;

struct Outcome {
  bool is_near_best;
  double runs;
};

Outcome race_once(const Model& model, Random& random) {
  std::vector<double> truth;
  for (std::size_t point = 0; point < points; ++point) truth.push_back(1e5 * model(random, point));
  double runs = runs_for_counters;
  const auto run = [&](std::size_t point) {
    ++runs;
    return truth[point] * std::normal_distribution<double>(1, 0.02)(random);
  };

  kprof::collect::Race race(points, kprof::collect::with_sweep_defaults({}), true);
  std::vector<std::vector<double>> samples(points);
  for (std::size_t point = 0; point < points; ++point) race.add_warm_up(point, run(point));
  for (auto round = race.next_round(); !round.empty(); round = race.next_round()) {
    for (const std::size_t point : round) race.add_sample(point, samples[point].emplace_back(run(point)), {});
  }
  std::vector<double> medians;
  medians.reserve(points);
  for (const auto& times : samples) medians.push_back(kprof::model::stats_of(times).median);
  const auto chosen = std::min_element(medians.begin(), medians.end()) - medians.begin();
  return {truth[chosen] <= 1.02 * *std::min_element(truth.begin(), truth.end()), runs};
}

void report(const char* name, const Model& model) {
  double found = 0;
  double runs = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    Random random(seed);
    const Outcome outcome = race_once(model, random);
    found += outcome.is_near_best ? 1.0 / seeds : 0;
    runs += outcome.runs / runs_of_measure / seeds;
  }
  std::cout << name << " | within 2% in " << kprof::text::fixed(100 * found, 1) << "% of seeds | "
            << kprof::text::fixed(runs, 2) << " of the runs | 95%, 0.33 | "
            << (found >= 0.95 && runs <= 1.0 / 3 ? "met" : "missed") << '\n';
}

Model evenly_up_to(double slowest) {
  return [slowest](Random& random, std::size_t) {
    return std::uniform_real_distribution<double>(1, slowest)(random);
  };
}

}  // namespace

int main() {
  report("Times spread evenly from 1x to 3x", evenly_up_to(3));
  report("Times spread evenly from 1x to 1.5x", evenly_up_to(1.5));
  report("Times spread evenly from 1x to 1.2x", evenly_up_to(1.2));
  report("Log-normal times, sigma 0.5",
         [](Random& random, std::size_t) { return std::lognormal_distribution<double>(0, 0.5)(random); });
  report("A bowl over 20 by 10 values, 3x at its corners", [](Random&, std::size_t point) {
    const std::size_t row = point / 20;
    return 1 + std::pow((static_cast<double>(point % 20) - 9) / 10, 2) +
           std::pow((static_cast<double>(row) - 4) / 5, 2);
  });
}
