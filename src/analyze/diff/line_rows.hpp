#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/model.hpp"

// The source lines of two records, side by side.
namespace kprof::analyze {

/// One record's side of a row.
struct LineCell {
  std::string place;  ///< `softmax.cu:88`. Empty if the record has no figures for the line.
  /// The line's percentage of the record's samples. Nothing if it is not known which line is the same one.
  std::optional<double> share;
  std::string stall;  ///< The reason with the most samples.
};

struct LineRow {
  LineCell before;
  LineCell after;
  std::string source;
};

struct LineRows {
  std::vector<LineRow> rows;   ///< The line with the largest share on either side comes first.
  bool by_executions = false;  ///< A record has no samples, so the shares are of the executed instructions.
  std::vector<std::string> notes;
};

/// Lines are matched by number while their file is unchanged, and otherwise by their text. Nothing unless
/// both records have source lines.
std::optional<LineRows> line_rows(const Record::Data& before, const Record::Data& after);

}  // namespace kprof::analyze
