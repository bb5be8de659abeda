#include <algorithm>
#include <array>
#include <utility>

#include "formats/csv_rows.hpp"
#include "formats/ncu_export.hpp"
#include "formats/ncu_labels.hpp"
#include "kprof/error.hpp"
#include "text/strings.hpp"

// Nsight Compute lays launches and metrics out in three ways:
//   raw         a row per launch and a column per metric, with units in a second row or in the headings
//   details     a row per launch and metric; a summary is the same, per kernel, with an average
//   transposed  a column per launch and a row per metric, as its window exports them
namespace kprof::formats {
namespace {

// The headings that tell which launch a figure belongs to.
constexpr std::array launch_headings{
    "id",          "process id",    "process name", "process",        "host name",
    "kernel name", "function name", "mangled name", "demangled name", "stream",
    "block size",  "grid size",     "device",       "device name",    "cc",
    "invocations"};

struct Heading {
  explicit Heading(std::string_view cell) {
    if (const auto open = cell.rfind(" ["); open != std::string_view::npos && text::ends_with(cell, "]")) {
      unit = base_unit(cell.substr(open + 2, cell.size() - open - 3));
      has_unit = true;
      cell = text::trim(cell.substr(0, open));
    }
    plain = text::lower(cell);
    const std::string name = cell == text::upper(cell) ? plain : std::string(cell);
    std::replace(plain.begin(), plain.end(), '_', ' ');
    about_launch = std::find(launch_headings.begin(), launch_headings.end(), plain) != launch_headings.end();
    if (!about_launch && is_metric_name(name)) metric = name;
  }

  std::string plain;   // in lower case, with spaces
  std::string metric;  // if it names one
  NcuUnit unit;
  bool has_unit = false;
  bool about_launch = false;
};

struct Header {
  enum class Form : std::uint8_t { raw, details, transposed };

  [[nodiscard]] std::size_t column(std::string_view plain) const {
    const auto found =
        std::find_if(headings.begin(), headings.end(), [&](auto& h) { return h.plain == plain; });
    return found == headings.end() ? SIZE_MAX : static_cast<std::size_t>(found - headings.begin());
  }
  [[nodiscard]] bool has(std::string_view plain) const { return column(plain) != SIZE_MAX; }

  std::vector<Heading> headings;
  CsvRow row;
  char separator = ',';
  Form form = Form::raw;
  std::size_t first = 0;  // a spreadsheet may have left columns empty before the table
};

std::optional<Header> header_with(CsvRows line, char separator) {
  Header header;
  try {
    header.row = line.read(separator);
  } catch (const Error&) {
    return std::nullopt;  // the program's own output may be anything
  }
  header.separator = separator;
  for (std::size_t i = 0; i < header.row.used(); ++i) header.headings.emplace_back(header.row[i]);
  while (header.first < header.headings.size() && header.row[header.first].empty()) ++header.first;
  const bool names_kernels =
      header.has("kernel name") || header.has("function name") || header.has("demangled name");
  if (names_kernels && header.has("metric name")) {
    header.form = Header::Form::details;
  } else if (header.row[header.first] == "ID" &&
             read_whole_number(header.row[header.first + 1], UINT64_MAX)) {
    header.form = Header::Form::transposed;
  } else if (!names_kernels || !header.has("id")) {
    return std::nullopt;
  }
  return header;
}

std::optional<Header> header_at(const CsvRows& rows) {
  std::string_view line = rows.peek_line();
  if (text::starts_with(line, "\xef\xbb\xbf")) line.remove_prefix(3);
  // Every header has one of these, and few other lines do.
  const std::string start = text::lower(line.substr(0, 2000));
  if (!text::contains(start, "name") && !text::contains(start.substr(0, 16), "id")) return std::nullopt;
  // A program's last words may lack a line feed.
  for (const auto* opening : {R"("ID","Process ID")", R"("Process ID","Process Name")"}) {
    if (const auto at = line.find(opening); at != std::string_view::npos) {
      const bool after_other_columns = at > 0 && line[at - 1] == ',';
      return header_with(CsvRows(line.substr(after_other_columns ? 0 : at), rows.line()), ',');
    }
  }
  for (const char separator : {',', ';', '\t', '|'}) {
    if (auto header = header_with(CsvRows(line, rows.line()), separator)) return header;
  }
  return std::nullopt;
}

// Reads the rows under one header, up to the next.
class TableReader {
 public:
  TableReader(Header header, CsvRows& rows, NcuExport& found)
      : header_(std::move(header)), rows_(rows), found_(found) {}

  void read() {
    found_.separator = header_.separator;
    switch (header_.form) {
      case Header::Form::raw: return read_raw();
      case Header::Form::details: return read_details();
      case Header::Form::transposed: return read_transposed();
    }
  }

 private:
  std::optional<CsvRow> next_row() {
    while (!rows_.at_end() && !header_at(rows_)) {
      const std::string_view line = text::trim(rows_.peek_line());
      if (line.empty() || line[0] == '#' || line[0] == '\x1a' || text::starts_with(line, "==")) {
        rows_.skip_line();
      } else if (CsvRow row = rows_.read(header_.separator); row.used() > 0) {
        return row;
      } else {
        passed_empty_cells_ = true;
      }
    }
    return std::nullopt;
  }

  // Passes over what else Nsight Compute prints among the rows: remarks, and small tables of the machine's
  // topology. These start with a word where a row of ours starts with a number.
  std::optional<CsvRow> next_full_row(std::size_t needed) {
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

  void check_width(const CsvRow& row, std::size_t needed) const {
    const std::string counts =
        "it has " + text::counted(std::max(row.used(), std::min(row.cells.size(), needed)), "cell") +
        " where the header on line " + std::to_string(header_.row.line) + " has " +
        std::to_string(header_.headings.size());
    if (row.cells.size() < needed) refuse_line(row.line, counts + "; the file was cut off or edited");
    if (row.used() > header_.row.cells.size()) {
      refuse_line(row.line, counts + "; a cell that holds the separator must be in quotes");
    }
  }

  void take_cell(NcuLaunch& launch, const Heading& heading, std::string_view cell, std::size_t line) {
    if (heading.about_launch && !cell.empty()) launch.about[heading.plain] = cell;
    if (!heading.metric.empty()) found_.add_figure(launch, heading.metric, heading.unit, cell, line);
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
        refuse_line(row->line,
                    "the row of units that belongs under the header is missing, so the figures mean nothing");
      }
      if (!std::exchange(has_units, true)) {
        for (std::size_t i = 0; i < headings.size(); ++i) headings[i].unit = base_unit((*row)[i]);
        continue;
      }
      NcuLaunch& launch = found_.launches.emplace_back(NcuLaunch{row->line, {}, {}});
      for (std::size_t i = 0; i < headings.size(); ++i) take_cell(launch, headings[i], (*row)[i], row->line);
    }
  }

  NcuLaunch& launch_of(const CsvRow& row) {
    NcuLaunch launch{row.line, {}, {}};
    for (std::size_t i = 0; i < header_.headings.size(); ++i) {
      if (header_.headings[i].about_launch) take_cell(launch, header_.headings[i], row[i], row.line);
    }
    const auto [known, added] = launches_.try_emplace(launch.about, found_.launches.size());
    if (added) found_.launches.push_back(std::move(launch));
    return found_.launches[known->second];
  }

  void read_details() {
    const std::size_t value = header_.column(header_.has("metric value") ? "metric value" : "average");
    const std::size_t name = header_.column("metric name");
    const std::size_t unit = header_.column("metric unit");
    const std::size_t section = header_.column("section name");
    const std::size_t body = header_.column("body item label");
    if (value == SIZE_MAX || unit == SIZE_MAX) {
      refuse_line(header_.row.line,
                  R"(the header lacks "Metric Unit", or both "Metric Value" and "Average")");
    }
    const bool rules_follow = header_.column("rule name") == value + 1;
    while (const auto next = next_full_row(std::max({value, name, unit}) + 1)) {
      const CsvRow& row = *next;
      NcuLaunch& launch = launch_of(row);
      if (row[name].empty()) continue;  // the verdict of a rule
      if (rules_follow && !row[value + 1].empty()) {
        refuse_line(row.line,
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
      const Heading heading((*row)[header_.first]);
      if (heading.metric.empty() && !heading.about_launch) continue;
      check_width(*row, width);
      for (std::size_t i = header_.first + 1; i < width; ++i) {
        take_cell(found_.launches[start + i - header_.first - 1], heading, (*row)[i], row->line);
      }
    }
    // Otherwise the program merely printed a line such as "ID,3".
    if (found_.launches.back().figures.empty()) found_.launches.resize(start);
  }

  Header header_;
  CsvRows& rows_;
  NcuExport& found_;
  std::map<decltype(NcuLaunch::about), std::size_t> launches_;
  bool passed_empty_cells_ = false;
};

}  // namespace

NcuExport read_ncu_export(std::string_view text) {
  NcuExport found;
  CsvRows rows(text);
  std::size_t header_line = 0;
  std::string complaint;
  while (!rows.at_end()) {
    auto header = header_at(rows);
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
  if (found.launches.empty()) refuse_line(header_line, "there are no launches under the header" + complaint);
  return found;
}

}  // namespace kprof::formats
