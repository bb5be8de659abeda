#include "render/sweep/sweep_text.hpp"

#include <algorithm>
#include <sstream>

#include "analyze/diff/explanation.hpp"
#include "analyze/sweep/ranking.hpp"
#include "base/text/strings.hpp"
#include "base/text/units.hpp"
#include "render/captions.hpp"
#include "render/key_figures.hpp"

namespace kprof {
namespace render {
namespace {

using SweepRow = Sweep::Data::Row;

std::string name_of_point(const SweepRow& row) { return model::point_text(row.record.point().data()); }

std::string ratio_to_best(const SweepRow& row, const SweepRow& best) {
  if (!row.time || !best.time) return "";
  if (&row == &best) return "best";
  if (row.is_tie || *best.time <= 0) return row.is_tie ? "tie" : "";
  const double ratio = *row.time / *best.time;
  return text::fixed(ratio, ratio < 1.005 ? 3 : 2) + "x";
}

std::string samples_text(const SweepRow& row) {
  const bool ran_out = row.record.stopped_by() == StoppedBy::time_limit;
  return row.time ? (ran_out ? "time limit at " : "") + std::to_string(row.samples) : "";
}

// Each reason once, however many points share it.
std::vector<std::string> troubles_of(const Sweep& sweep) {
  constexpr std::size_t most = 10;
  std::vector<std::pair<const SweepRow*, std::size_t>> troubled;
  for (const SweepRow& row : sweep.data().rows) {
    if (row.record.status() == Status::ok) continue;
    const auto same = std::find_if(troubled.begin(), troubled.end(), [&](const auto& known) {
      return known.first->record.reason() == row.record.reason();
    });
    if (same != troubled.end()) ++same->second;
    if (same == troubled.end() && troubled.size() < most) troubled.emplace_back(&row, 0);
  }
  std::vector<std::string> lines;
  lines.reserve(troubled.size());
  for (const auto& [first, more] : troubled) {
    lines.push_back(name_of_point(*first) +
                    (more > 0 ? " and " + std::to_string(more) + " more are " : " is ") +
                    status_text(first->record));
  }
  return lines;
}

}  // namespace

io::TextTable table_of_points(const Sweep& sweep) {
  constexpr auto right = io::TextTable::right;
  const std::vector<SweepRow>& rows = sweep.data().rows;
  const Point first = rows.front().record.point();
  std::vector<io::TextTable::Column> columns;
  for (const std::string& axis : first.axes())
    columns.push_back({axis, first.type(axis) == AxisType::text ? io::TextTable::left : right});
  for (const char* title :
       {"time", "noise", "vs best", "samples", "bandwidth", "rate", "registers", "local memory", "occupancy"})
    columns.push_back({title, right});
  columns.push_back({"verdict"});

  io::TextTable table(columns);
  for (const SweepRow& row : rows) {
    const auto figure = [&](const char* metric, const char* unit) {
      const double value = row.record.get(metric).value_or(0);
      return value != 0 ? text::quantity(value, unit) : "";
    };
    std::vector<std::string> cells;
    for (const auto& [axis, value] : row.record.data().detail->point.values)
      cells.push_back(model::axis_text(value));
    cells.insert(cells.end(),
                 {figure("kernel_time", "ns"), row.noise ? text::quantity(100 * *row.noise, "%") : "",
                  ratio_to_best(row, rows.front()), samples_text(row), figure("achieved_bandwidth", "byte/s"),
                  figure("achieved_flops", "flop/s"), figure("registers", ""),
                  figure("local_memory_per_thread", "byte"), figure("theoretical_occupancy", "%"),
                  row.time ? leading_findings(row.record) : to_string(row.record.status())});
    table.add(std::move(cells));
  }
  return table;
}

std::string sweep_conclusion(const Sweep& sweep) {
  const SweepRow& best = sweep.data().rows.front();
  if (!best.time) return "No point has a time.";
  const std::size_t ties = sweep.ties().size();
  std::string words = "The best is " + name_of_point(best) +
                      (ties > 0 ? ", in a tie with " + text::counted(ties, "other point") + "." : ".");
  // The table's rule for ties has decided that the two differ, and `kprof diff`'s rule must not overrule it.
  if (const SweepRow* next = sweep.data().runner_up(); next != nullptr && *best.time > 0) {
    words += " Against " + name_of_point(*next) + ": " +
             analyze::explain_real_change({{&next->record, *next->time}, {&best.record, *best.time}}) + ".";
  }
  return words;
}

std::string sweep_title(const Sweep& sweep) {
  const Record& first = sweep.data().rows.front().record;
  const Labels shared = model::unshared_labels(first.labels(), model::labels_of(first.point().data()));
  const std::string rank = device_text(first.rank(), std::nullopt);
  return sweep.name() + (shared.empty() ? "" : "{" + labels_text(shared) + "}") +
         (rank.empty() ? "" : ", " + rank);
}

void write_sweep(Document& document, const Sweep& sweep) {
  document.heading(sweep_title(sweep) + ": a sweep of " + text::counted(sweep.data().rows.size(), "point"));
  document.table(table_of_points(sweep));
  document.paragraph(sweep_conclusion(sweep));
  for (const std::string& trouble : troubles_of(sweep)) document.paragraph(trouble);
}

}  // namespace render

void write(std::ostream& out, const Sweep& sweep, Format format) {
  if (format != Format::text && format != Format::markdown)
    throw Error("a sweep is written as text or markdown; for any other format, write the session's report");
  render::Document document(
      out, format == Format::markdown ? render::Document::markdown : render::Document::plain);
  render::write_sweep(document, sweep);
}

std::string to_string(const Sweep& sweep, Format format) {
  std::ostringstream out;
  write(out, sweep, format);
  return out.str();
}

std::ostream& operator<<(std::ostream& out, const Sweep& sweep) {
  write(out, sweep);
  return out;
}

}  // namespace kprof
