#include <algorithm>
#include <utility>

#include "base/text/strings.hpp"
#include "import/ncu/export.hpp"
#include "import/ncu/header.hpp"
#include "import/ncu/labels.hpp"
#include "kprof/error.hpp"

namespace kprof::importers {
namespace {

// Reads the rows under one header, up to the next.
class TableReader {
 public:
  TableReader(NcuHeader header, io::CsvRows& rows, NcuExport& found)
      : header_(std::move(header)), rows_(rows), found_(found) {}

  void read() {
    found_.separator = header_.separator;
    switch (header_.form) {
      case NcuHeader::Form::raw: return read_raw();
      case NcuHeader::Form::details: return read_details();
      case NcuHeader::Form::transposed: return read_transposed();
    }
  }

 private:
  std::optional<io::CsvRow> next_row() {
    while (!rows_.at_end() && !ncu_header_at(rows_)) {
      const std::string_view line = text::trim(rows_.peek_line());
      if (line.empty() || line[0] == '#' || line[0] == '\x1a' || text::starts_with(line, "==")) {
        rows_.skip_line();
      } else if (io::CsvRow row = rows_.read(header_.separator); row.used() > 0) {
        return row;
      } else {
        passed_empty_cells_ = true;
      }
    }
    return std::nullopt;
  }

  // Passes over what else Nsight Compute prints among the rows: remarks, and small tables of the machine's
  // topology. These start with a word where a row of ours starts with a number.
  std::optional<io::CsvRow> next_full_row(std::size_t needed) {
    bool aside = false;
    while (auto row = next_row()) {
      const bool numbered = read_whole_number((*row)[header_.first], UINT64_MAX).has_value();
      const bool narrow = row->used() <= (header_.first + needed) / 2;
      aside = narrow && (aside || !numbered) && !(*row)[header_.first].empty();
      if (aside) continue;
      check_width(*row, needed);
      return row;
    }
    return std::nullopt;
  }

  void check_width(const io::CsvRow& row, std::size_t needed) const {
    const std::string counts =
        "it has " + text::counted(std::max(row.used(), std::min(row.cells.size(), needed)), "cell") +
        " where the header on line " + std::to_string(header_.row.line) + " has " +
        std::to_string(header_.headings.size());
    if (row.cells.size() < needed) io::refuse_line(row.line, counts + "; the file was cut off or edited");
    if (row.used() > header_.row.cells.size()) {
      io::refuse_line(row.line, counts + "; a cell that holds the separator must be in quotes");
    }
  }

  void take_cell(NcuLaunch& launch, const NcuHeading& heading, std::string_view cell, std::size_t line) {
    if (heading.about_launch && !cell.empty()) launch.about[heading.plain] = cell;
    if (!heading.metric.empty()) found_.add_figure(launch, heading.metric, heading.unit, cell, line);
  }

  void take_units(const io::CsvRow& row) {
    for (std::size_t i = 0; i < header_.headings.size(); ++i) {
      NcuHeading& heading = header_.headings[i];
      heading.unit = base_unit(row[i]);
      if (!row[i].empty() && heading.metric.empty() && !heading.plain.empty())
        found_.unknown_labels.emplace(header_.row[i]);
    }
  }

  void read_raw() {
    auto& headings = header_.headings;
    bool has_units =
        std::any_of(headings.begin(), headings.end(), [](auto& heading) { return heading.has_unit; });
    const std::size_t id = header_.column("id");
    while (const auto row = next_full_row(has_units ? headings.size() : 0)) {
      // Where no metric has a unit, their row is all empty cells.
      if (!has_units && !(*row)[id].empty() && passed_empty_cells_) {
        has_units = true;
        check_width(*row, headings.size());
      }
      if (!has_units && !(*row)[id].empty()) {
        io::refuse_line(
            row->line,
            "the row of units that belongs under the header is missing, so the figures mean nothing");
      }
      if (!std::exchange(has_units, true)) {
        take_units(*row);
        continue;
      }
      NcuLaunch& launch = found_.launches.emplace_back(NcuLaunch{row->line, {}, {}});
      for (std::size_t i = 0; i < headings.size(); ++i) take_cell(launch, headings[i], (*row)[i], row->line);
    }
  }

  NcuLaunch& launch_of(const io::CsvRow& row) {
    NcuLaunch launch{row.line, {}, {}};
    for (std::size_t i = 0; i < header_.headings.size(); ++i) {
      if (header_.headings[i].about_launch) take_cell(launch, header_.headings[i], row[i], row.line);
    }
    // A summary has no ids, so there all of a row's description tells its kernel from the others.
    auto key = launch.about;
    if (key.count("id") != 0) key = {{"id", key["id"]}, {"process id", key["process id"]}};
    const auto [known, added] = launches_.try_emplace(std::move(key), found_.launches.size());
    if (added) return found_.launches.emplace_back(std::move(launch));
    NcuLaunch& first = found_.launches[known->second];
    if (first.about != launch.about) {
      io::refuse_line(row.line, "it has the ID of line " + std::to_string(first.line) +
                                    ", but another kernel, shape or device");
    }
    return first;
  }

  void read_details() {
    const std::size_t value = header_.column(header_.has("metric value") ? "metric value" : "average");
    const std::size_t name = header_.column("metric name");
    const std::size_t unit = header_.column("metric unit");
    const std::size_t section = header_.column("section name");
    const std::size_t body = header_.column("body item label");
    if (value == SIZE_MAX || name == SIZE_MAX || unit == SIZE_MAX) {
      io::refuse_line(
          header_.row.line,
          R"(the header must have "Metric Name", "Metric Unit", and "Metric Value" or "Average")");
    }
    const bool rules_follow = header_.column("rule name") == value + 1;
    while (const auto next = next_full_row(std::max({value, name, unit}) + 1)) {
      const io::CsvRow& row = *next;
      NcuLaunch& launch = launch_of(row);
      if (row[name].empty()) continue;  // the verdict of a rule
      if (rules_follow && !row[value + 1].empty()) {
        io::refuse_line(row.line,
                        "a value runs on into the next cell; one that holds the separator must be in quotes");
      }
      const NcuUnit scale = base_unit(row[unit]);
      const auto metric = is_metric_name(row[name])
                              ? std::string(row[name])
                              : metric_of_label({row[section], row[body], row[name]}, scale.base);
      if (metric) {
        found_.add_figure(launch, *metric, scale, row[value], row.line);
      } else {
        found_.unknown_labels.emplace(row[name]);
      }
    }
  }

  void read_transposed() {
    const std::size_t start = found_.launches.size();
    const std::size_t width = header_.headings.size();
    found_.launches.resize(start + width - header_.first - 1, {header_.row.line, {}, {}});
    for (std::optional row = header_.row; row; row = next_row()) {
      const NcuHeading heading((*row)[header_.first]);
      if (heading.metric.empty() && !heading.about_launch) continue;
      check_width(*row, width);
      for (std::size_t i = header_.first + 1; i < width; ++i) {
        take_cell(found_.launches[start + i - header_.first - 1], heading, (*row)[i], row->line);
      }
    }
    // Otherwise the program merely printed a line such as "ID,3".
    if (found_.launches.back().figures.empty()) found_.launches.resize(start);
  }

  NcuHeader header_;
  io::CsvRows& rows_;
  NcuExport& found_;
  std::map<decltype(NcuLaunch::about), std::size_t> launches_;
  bool passed_empty_cells_ = false;
};

}  // namespace

NcuExport read_ncu_export(std::string_view text) {
  NcuExport found;
  io::CsvRows rows(text);
  std::size_t header_line = 0;
  std::string complaint;
  while (!rows.at_end()) {
    auto header = ncu_header_at(rows);
    const std::string_view line = rows.peek_line();
    if (complaint.empty() &&
        (text::starts_with(line, "==ERROR==") || text::starts_with(line, "==WARNING=="))) {
      complaint = "; on line " + std::to_string(rows.line()) + " Nsight Compute says " + text::quote(line);
    }
    rows.skip_line();
    if (!header) continue;
    header_line = header->row.line;
    TableReader(std::move(*header), rows, found).read();
  }
  if (header_line == 0) {
    throw Error(
        R"(it is neither a kprof report nor a table of Nsight Compute's: no line has the headings "ID" and )"
        R"("Kernel Name")" +
        (complaint.empty() ? "; export with `ncu --csv --page raw`" : complaint));
  }
  if (found.launches.empty())
    io::refuse_line(header_line, "there are no launches under the header" + complaint);
  return found;
}

}  // namespace kprof::importers
