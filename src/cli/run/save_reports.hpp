#pragma once

#include "kprof/report.hpp"

namespace kprof::cli {

/// Saves the reports of a program's processes, and says where. `whole` is their merge. The placeholders %p,
/// %h and %r stand for each process's own values, and the processes that get the same path share that file.
/// So a pattern with none gets `whole`. Throws Error.
void save_reports(const std::vector<Report>& reports, const Report& whole, const std::string& pattern);

}  // namespace kprof::cli
