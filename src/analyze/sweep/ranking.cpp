#include "analyze/sweep/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "analyze/compare/distributions.hpp"
#include "analyze/compare/statistics.hpp"
#include "analyze/sweep/sweep_jitter.hpp"
#include "base/text/coded_error.hpp"
#include "base/text/strings.hpp"

namespace kprof {
namespace {

using RankedRow = Sweep::Data::Row;

// How many standard errors a time's noise spans. Among many equal points, some two always lie far apart, so
// each pair gets an equal share of a 5% chance of that (Bonferroni's correction).
double standard_errors_among(std::size_t points) {
  const auto count = static_cast<double>(std::max<std::size_t>(points, 2));
  return analyze::normal_cutoff(0.05 / (count * (count - 1)));
}

bool ties_with(const RankedRow& row, const RankedRow& best) {
  constexpr double assumed_noise = 0.02;
  if (!row.time || !best.time) return false;
  const auto doubt = [&](const RankedRow& each) { return each.noise.value_or(assumed_noise) * *each.time; };
  return *row.time - *best.time <= std::max(std::hypot(doubt(row), doubt(best)), analyze::two_timer_ticks);
}

// Each process numbers its own sweeps. The axes are here so that no damaged file gives a table ragged rows.
auto sweep_key(const Record& point) {
  return std::tuple(point.rank(), point.data().detail->sweep, point.point().axes());
}

}  // namespace

Sweep analyze::rank_points(const std::vector<Record>& points) {
  auto sweep = std::make_shared<Sweep::Data>();
  std::vector<RankedRow>& rows = sweep->rows;
  SweepJitter sweep_jitter;
  std::size_t timed_points = 0;
  for (const Record& point : points) {
    if (!point.get("kernel_time")) {
      rows.push_back({point});
      continue;
    }
    const Stats time = point.stats("kernel_time");
    rows.push_back({point, time.median, model::median_noise(time.samples), time.samples.size()});
    sweep_jitter.add(time.samples);
    ++timed_points;
  }
  // A few samples can agree by luck, and one always does. So no point is known better than the jitter allows.
  const std::optional<double> jitter = sweep_jitter.estimate();
  const double errors = standard_errors_among(timed_points);
  for (RankedRow& row : rows) {
    if (!jitter) row.noise.reset();
    if (jitter && row.noise)
      row.noise = std::max(*row.noise, errors * *jitter * std::sqrt(model::median_variance(row.samples)));
  }
  std::stable_sort(rows.begin(), rows.end(), [](const RankedRow& a, const RankedRow& b) {
    return a.time.value_or(INFINITY) < b.time.value_or(INFINITY);
  });
  for (std::size_t i = 1; i < rows.size(); ++i) rows[i].is_tie = ties_with(rows[i], rows[0]);
  return Sweep(sweep);
}

const RankedRow* Sweep::Data::runner_up() const {
  const auto found =
      std::find_if(rows.begin() + 1, rows.end(), [](const Row& row) { return row.time && !row.is_tie; });
  return found != rows.end() ? &*found : nullptr;
}

std::string Sweep::name() const { return data_->rows.front().record.full_name(); }

std::vector<Record> Sweep::records() const {
  std::vector<Record> all;
  for (const RankedRow& row : data_->rows) all.push_back(row.record);
  return all;
}

Record Sweep::best() const {
  const RankedRow& first = data_->rows.front();
  if (first.time) return first.record;
  throw text::CodedError("not_measured", "no point of the sweep " + text::quote(name()) + " has a time; " +
                                             model::point_text(first.record.point().data()) + " is " +
                                             to_string(first.record.status()) + ": " + first.record.reason());
}

std::vector<Record> Sweep::ties() const {
  std::vector<Record> tied;
  for (const RankedRow& row : data_->rows) {
    if (row.is_tie) tied.push_back(row.record);
  }
  return tied;
}

std::vector<Sweep> sweeps(const Report& report) {
  std::vector<std::vector<Record>> groups;
  std::map<decltype(sweep_key(report.records().front())), std::size_t> positions;
  for (const Record& record : report.records()) {
    if (!analyze::is_sweep_point(record)) continue;
    const auto [position, is_new] = positions.try_emplace(sweep_key(record), groups.size());
    if (is_new) groups.emplace_back();
    groups[position->second].push_back(record);
  }
  std::vector<Sweep> all;
  all.reserve(groups.size());
  for (const std::vector<Record>& points : groups) all.push_back(analyze::rank_points(points));
  return all;
}

}  // namespace kprof
