#pragma once

#include <filesystem>

#include "cli/run/program.hpp"
#include "kprof/report.hpp"

// Each process of the program writes a report of its own into one folder, and the command joins them.
namespace kprof::cli {

/// KPROF_OUTPUT for the program. No two processes share a file, even if one gets the id of an earlier one,
/// and the names sort by when each process first used CUDA.
std::string report_pattern_in(const std::filesystem::path& folder);

/// The files with this extension in a folder and below it, sorted by name.
std::vector<std::filesystem::path> files_ending_in(const std::filesystem::path& folder,
                                                   std::string_view extension);

/// The ids of this host's processes that are still writing their reports there.
std::vector<int> processes_writing_in(const std::filesystem::path& folder);

/// Runs the program with its reports going to `folder`, and then waits for the processes that it left
/// running.
Ending run_and_wait_for_reports(Program program, const std::filesystem::path& folder);

/// A report for each process that measured something, those that died among them. Never empty: where none
/// did, a diagnostic says why.
std::vector<Report> load_process_reports(const std::filesystem::path& folder, const Program& program);

/// One process's report stays as it is. Throws Error as Report::merge does.
Report join_reports(const std::vector<Report>& reports);

}  // namespace kprof::cli
