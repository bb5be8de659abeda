#pragma once

#include <iosfwd>
#include <string>
#include <string_view>

#include "kprof/report.hpp"

namespace kprof::render {

/// One line that GitHub Actions shows as an annotation. `kind` is `error`, `warning` or `notice`.
std::string workflow_command(std::string_view kind, std::string_view title, std::string_view message);

/// The findings as workflow commands of GitHub Actions. One that has a place is a warning on that line, and
/// the rest are notices.
void write_github(std::ostream& out, const Report& report);

}  // namespace kprof::render
