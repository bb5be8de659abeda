#pragma once

#include <string>
#include <vector>

#include "formats/display_names.hpp"
#include "formats/document.hpp"
#include "kprof/report.hpp"

namespace kprof::formats {

/// The longest record of a name, which stands for the rest.
struct Exemplar {
  std::string title;
  const Record* record;
};

/// Writes the totals for each range and each kernel of a long report, and gives the costliest to explain.
std::vector<Exemplar> write_summary(Document& document, const Report& report, const DisplayNames& names);

}  // namespace kprof::formats
