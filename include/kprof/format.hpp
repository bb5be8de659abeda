#pragma once

#include <iosfwd>
#include <string>
#include <string_view>

#include "kprof/export.h"
#include "kprof/record.hpp"
#include "kprof/report.hpp"

namespace kprof {

enum class Format {
  text,   ///< Tables, sections and findings. A long report is summarised per kernel.
  table,  ///< One line a record.
  markdown,
  csv,
  json,
  html,     ///< One page that works offline.
  trace,    ///< Chrome's trace JSON, for Perfetto.
  details,  ///< As `text`, but every record in full however long the report.
  github,   ///< Workflow commands that show findings, or a comparison's failures, in a pull request.
  junit,    ///< JUnit's XML, with a test case for each pair. Only for a comparison.
};

/// The format with this name. Throws Error with the choices.
KPROF_API Format parse_format(std::string_view name);

KPROF_API void write(std::ostream& out, const Report& report, Format format = Format::text);
KPROF_API std::string to_string(const Report& report, Format format = Format::text);
/// One record's figures and findings, as text.
KPROF_API std::string to_string(const Record& record);
/// As `text`, `table`, `markdown`, `csv` or `json`. Throws Error for any other format.
KPROF_API void write(std::ostream& out, const Table& table, Format format = Format::text);
KPROF_API std::string to_string(const Table& table, Format format = Format::text);

KPROF_API std::ostream& operator<<(std::ostream& out, const Report& report);
KPROF_API std::ostream& operator<<(std::ostream& out, const Record& record);
KPROF_API std::ostream& operator<<(std::ostream& out, const Table& table);

}  // namespace kprof
