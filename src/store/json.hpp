#pragma once

#include <iosfwd>

#include "io/input.hpp"
#include "store/json_entries.hpp"
#include "store/layout.hpp"

// A report as JSON, in the shape that docs/report.schema.json describes. It streams both ways.
namespace kprof::store {

/// Changes only if an older reader would misread a newer file. New fields and enumerators do not change it.
constexpr int format_version = 1;

void write_json(std::ostream& out, const Report::Data& report);
void write_json(const io::TextSink& out, const Report::Data& report);

/// Gives each entry of a list to a sink.
using EntrySource = std::function<void(List list, const io::TextSink& take_entry)>;
/// Where to leave spaces for later sessions to add entries.
struct Room {
  bool after_descriptions = false;  ///< The diagnostics, the metrics and the kernels.
  bool after_records = false;
  bool after_curves = false;
};
/// The records, curves and tables come from `source`, and everything else from `head`.
FileLayout write_json(const io::TextSink& out, const Report::Data& head, const Kernels& kernels,
                      const EntrySource& source, Room room = {});

struct ParsedReport {
  Report::Data report;
  Kernels kernels;
  /// A journal that adds nothing to the file beside it.
  bool superseded = false;
};

/// Reads a report or a journal. Throws Error with the line and the cause. A record's findings are null only
/// if it has no such key.
ParsedReport read_json(io::Input& input);

}  // namespace kprof::store
