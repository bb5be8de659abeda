#include <algorithm>
#include <array>

#include "base/text/strings.hpp"
#include "import/ncu/export.hpp"
#include "io/csv_rows.hpp"

namespace kprof::importers {
namespace {

// Lists of names, addresses, and sums over the points of a chart.
bool is_no_measurement(std::string_view metric) {
  constexpr std::array prefixes{"breakdown:",
                                "group:",
                                "launch__function_pcs",
                                "launch__kernel_name",
                                "launch__occupancy_per_",
                                "derived__pct_occupancy_per_"};
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](auto prefix) { return text::starts_with(metric, prefix); });
}

// Without a warning sign before it, or its instances after it: `(!) 12`, `12 {3}`, `12 (4; 4; 4)`.
std::string_view bare_figure(std::string_view cell, const NcuUnit& unit) {
  if (text::starts_with(cell, "(!)")) cell.remove_prefix(3);
  cell = text::trim(cell.substr(0, cell.find_first_of("({")));
  if (unit.base == "%" && text::ends_with(cell, "%")) cell = text::trim(cell.substr(0, cell.size() - 1));
  return cell;
}

bool says_absent(std::string_view figure) {
  constexpr std::array words{"",     "-",         "n/a", "#n/a", "na",      "nan",
                             "-nan", "-nan(ind)", "inf", "-inf", "no data", "null"};
  return std::find(words.begin(), words.end(), text::lower(figure)) != words.end();
}

// A counter has a roll-up, such as `.sum`. An attribute has none, and may be a word.
bool may_be_text(std::string_view metric, const NcuUnit& unit) {
  return unit.base.empty() && !text::contains(metric, ".");
}

bool is_whole_by_nature(std::string_view metric, const NcuUnit& unit) {
  if (unit.exponent != 0 || unit.base == "%" || metric == "launch__waves_per_multiprocessor") return false;
  return text::ends_with(metric, ".sum") || text::ends_with(metric, ".max") ||
         text::ends_with(metric, ".min") || text::starts_with(metric, "launch__") ||
         text::starts_with(metric, "device__");
}

// A unit that is not understood must not pass for the base unit of a metric that kprof interprets.
std::optional<std::string_view> required_unit(std::string_view metric) {
  if (metric == "gpu__time_duration.sum") return "ns";
  if (text::contains(metric, ".pct")) return "%";
  if (text::ends_with(metric, "__cycles_elapsed.avg.per_second")) return "Hz";
  if (text::starts_with(metric, "launch__shared_mem_")) return "byte";
  if (!text::contains(metric, "_bytes")) return std::nullopt;
  if (text::ends_with(metric, ".sum")) return "byte";
  if (text::ends_with(metric, ".sum.per_second")) return "byte/s";
  return std::nullopt;
}

}  // namespace

void NcuExport::add_figure(NcuLaunch& launch, std::string_view metric, const NcuUnit& unit,
                           std::string_view cell, std::size_t line) {
  if (metric == "device__attribute_display_name") launch.device_name = cell;
  const std::string_view figure = bare_figure(cell, unit);
  if (is_no_measurement(metric) || says_absent(figure)) return;
  const Interpretations meanings = read_both_ways(figure, unit.exponent);
  if (!meanings.point && !meanings.comma) {
    if (may_be_text(metric, unit)) return;
    io::refuse_line(line, text::quote(metric) + " is " + text::quote(cell) + ", which is not a number");
  }
  decimal_mark.observe(meanings, figure, line, separator == ',' && is_whole_by_nature(metric, unit));
  scaled = scaled || unit.exponent != 0;

  auto known = units.find(metric);
  if (known == units.end()) known = units.emplace(metric, required_unit(metric).value_or(unit.base)).first;
  if (known->second != unit.base && !known->second.empty() && (!unit.base.empty() || required_unit(metric))) {
    io::refuse_line(line, text::quote(metric) + " has the unit " + text::quote(unit.base) +
                              ", which is no multiple of " + text::quote(known->second) +
                              "; export again with --print-units base");
  }
  // Several sections may print one metric.
  const Interpretations& first = launch.figures.emplace(known->first, meanings).first->second;
  if (first.point != meanings.point || first.comma != meanings.comma) {
    io::refuse_line(line, text::quote(metric) + " has two different values for the launch on line " +
                              std::to_string(launch.line));
  }
}

}  // namespace kprof::importers
