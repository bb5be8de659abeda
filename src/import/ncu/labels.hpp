#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kprof::importers {

/// Whether a heading or a label is a metric's own name.
bool is_metric_name(std::string_view text);

/// Where a row of Nsight Compute's details page stands.
struct NcuLabel {
  std::string_view section;
  std::string_view body;  ///< The chart or table inside the section; empty for its header.
  std::string_view label;
};

/// The metric behind a label such as `Duration`, where that is certain.
std::optional<std::string> metric_of_label(const NcuLabel& place, std::string_view base_unit);

}  // namespace kprof::importers
