#pragma once

#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "kprof/export.h"
#include "kprof/format.hpp"
#include "kprof/shared_data.hpp"

namespace kprof {

/// The columns and the order of the rows when a report or a table is written. For a report, a name is a short
/// name or NVIDIA's name of a metric. For a table, it is one of the table's columns.
class KPROF_API FormatOptions {
 public:
  FormatOptions();

  /// Shows these in place of the usual figures. Several calls add up.
  FormatOptions& columns(const std::vector<std::string>& names);
  /// Numbers go from the largest down, and texts from A to Z, unless the name ends in `:asc` or `:desc`. A
  /// report can also be sorted by `name`. Rows that lack the value come last.
  FormatOptions& sort(std::string_view name);

  /// Sets an option from text, as the command does: `columns` a list with commas, or `sort` a name.
  FormatOptions& set(std::string_view option, std::string_view value);

  struct Data;
  [[nodiscard]] const Data& data() const { return *data_; }

 private:
  detail::SharedData<Data> data_;
};

/// Throws Error for a name that no record has, and for options on `json`, `trace` or `github`.
KPROF_API void write(std::ostream& out, const Report& report, Format format, const FormatOptions& options);
KPROF_API std::string to_string(const Report& report, Format format, const FormatOptions& options);
/// Throws Error for a name that is none of the table's columns.
KPROF_API void write(std::ostream& out, const Table& table, Format format, const FormatOptions& options);
KPROF_API std::string to_string(const Table& table, Format format, const FormatOptions& options);

}  // namespace kprof
