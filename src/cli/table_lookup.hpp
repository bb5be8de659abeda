#pragma once

#include <string_view>

#include "kprof/report.hpp"

namespace kprof::cli {

/// The report's own table with this name. Failing that, the rows of all its records' tables with this name,
/// with columns added at the end that say whose each row is. Throws Error, with the names that there are, if
/// there is neither.
Table find_table(const Report& report, std::string_view name);

}  // namespace kprof::cli
