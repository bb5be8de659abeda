#pragma once

#include <iosfwd>

#include "report/input.hpp"
#include "report/json_entries.hpp"

// A report as JSON, in the shape that docs/report.schema.json describes. It streams both ways.
namespace kprof::report {

/// Changes only if an older reader would misread a newer file. New fields and enumerators do not change it.
constexpr int format_version = 1;

void write_json(std::ostream& out, const Report::Data& report);
void write_json(const TextSink& out, const Report::Data& report);

/// Gives each entry of the list `records` or `curves` to a sink.
using EntrySource = std::function<void(std::string_view list, const TextSink& take_entry)>;
/// Everything but the records and curves comes from `head`. Those two lists come last, and each of their
/// entries, and each of their brackets, is on a line of its own.
void write_json(const TextSink& out, const Report::Data& head, const Kernels& kernels,
                const EntrySource& source);

struct Reading {
  Report::Data report;
  Kernels kernels;
  /// A journal that adds nothing to the file beside it.
  bool superseded = false;
};

/// Reads a report or a journal. Throws Error with the line and the cause. A record's findings are null only
/// if it has no such key.
Reading read_json(Input& input);

}  // namespace kprof::report
