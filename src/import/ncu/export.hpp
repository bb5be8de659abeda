#pragma once

#include <map>
#include <set>
#include <vector>

#include "import/ncu/numbers.hpp"

namespace kprof::importers {

/// What an export says of one launch or, in a summary, of one kernel and shape.
struct NcuLaunch {
  std::size_t line = 0;
  /// The cells that are not metrics, by their heading in lower case: `kernel name`, `grid size`.
  std::map<std::string, std::string, std::less<>> about;
  /// In base units. The names belong to NcuExport::units.
  std::map<std::string_view, Interpretations> figures;
  std::string device_name = {};  ///< From the one metric whose text is kept.
};

/// The launches of a CSV export, in whichever form it came.
struct NcuExport {
  /// Takes a metric's cell, unless it holds no value. Throws Error for one that makes no sense.
  void add_figure(NcuLaunch& launch, std::string_view metric, const NcuUnit& unit, std::string_view cell,
                  std::size_t line);

  std::vector<NcuLaunch> launches;
  std::map<std::string, std::string, std::less<>> units;  ///< The base unit of each metric.
  DecimalMark decimal_mark;
  std::set<std::string> unknown_labels;
  bool scaled = false;  ///< Some value was printed in a larger unit, and so rounded.
  char separator = ',';
};

/// Throws Error with the line and the cause.
NcuExport read_ncu_export(std::string_view text);

}  // namespace kprof::importers
