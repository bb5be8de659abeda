#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analyze/inputs.hpp"

namespace kprof::analyze {

/// One line of a section: a figure in a base unit, or where `text` is set, words.
struct Row {
  std::string label;
  std::string_view metric;  ///< Empty for what is computed from several.
  double value = 0;
  std::string_view unit;
  std::string text = {};
};

/// The title of the last section, which holds the values that no other showed.
inline constexpr std::string_view other_metrics = "Other Metrics";

struct Section {
  std::string_view title;
  std::vector<Row> rows;
};

/// The sections that have anything to show, then the values that none of them showed. They refer to the
/// record and to `report`, which gives those values their units and may be null.
std::vector<Section> sections_of(const Record::Data& record, const Report::Data* report);

/// Every counter that a rule or a section reads.
std::vector<Input> counters_read();

}  // namespace kprof::analyze
