#pragma once

#include <string>
#include <vector>

#include "kprof/report.hpp"
#include "render/display_names.hpp"
#include "render/document.hpp"
#include "render/view/report_view.hpp"

namespace kprof::render {

/// The longest record of a name, which stands for the rest.
struct Exemplar {
  std::string title;
  const Record* record;
};

/// Writes the totals for each range and each kernel of a long report, and gives the costliest to explain.
std::vector<Exemplar> write_summary(Document& document, const Report& report, const DisplayNames& names,
                                    const ReportView& view);

}  // namespace kprof::render
