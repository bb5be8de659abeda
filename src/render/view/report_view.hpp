#pragma once

#include <optional>
#include <vector>

#include "kprof/format_options.hpp"
#include "render/key_figures.hpp"
#include "render/record_tree.hpp"

namespace kprof::render {

/// FormatOptions as they apply to one report.
struct ReportView {
  struct Order {
    std::optional<KeyFigure> figure;  ///< Nothing for the order of names.
    bool descending = false;
  };

  ReportView() = default;
  /// Throws Error for a name that none of the report's records has.
  ReportView(const Report& report, const FormatOptions& options);

  [[nodiscard]] bool is_default() const { return columns.empty() && !order; }
  /// Whether a column or the order is a sweep's axis, which has no total over several records.
  [[nodiscard]] bool names_an_axis() const;
  /// The chosen columns, or else the `usual` ones. The figure that sorts the rows is always among them.
  [[nodiscard]] std::vector<KeyFigure> figures(const std::vector<KeyFigure>& usual) const;
  /// The records as a tree, or if they are sorted, as a list in which each has its full name.
  [[nodiscard]] std::vector<TreeRow> rows(const Report& report, const DisplayNames& names) const;

  std::vector<KeyFigure> columns;
  std::optional<Order> order;
};

}  // namespace kprof::render
