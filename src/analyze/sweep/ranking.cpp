#include "analyze/sweep/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "base/text/coded_error.hpp"
#include "base/text/strings.hpp"

namespace kprof {
namespace {

using RankedRow = Sweep::Data::Row;

RankedRow row_of_point(const Record& point) {
  if (!point.get("kernel_time")) return {point, std::nullopt};
  const Stats time = point.stats("kernel_time");
  return {point, time.median, model::median_noise(time.samples), time.samples.size()};
}

// A point that was stopped as clearly slower may have too few samples to show its noise.
bool ties_with(const RankedRow& row, const RankedRow& best) {
  if (!row.time || !best.time || row.record.stopped_by() == StoppedBy::slower) return false;
  return *row.time - *best.time <= std::hypot(row.noise * *row.time, best.noise * *best.time);
}

// Each process numbers its own sweeps. The axes are here so that no damaged file gives a table ragged rows.
auto sweep_key(const Record& point) {
  return std::tuple(point.rank(), point.data().detail->sweep, point.point().axes());
}

}  // namespace

Sweep analyze::rank_points(const std::vector<Record>& points) {
  auto sweep = std::make_shared<Sweep::Data>();
  std::vector<RankedRow>& rows = sweep->rows;
  for (const Record& point : points) rows.push_back(row_of_point(point));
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
