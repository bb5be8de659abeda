#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kprof/report.hpp"

// A pattern such as `out-*.json` matches more than one job's reports, and misses the ranks that died.
namespace kprof::cli {

struct JobFiles {
  std::vector<Report> reports;
  /// One for each file that was left out or is in doubt.
  std::vector<std::string> notes;
  /// The names of the journals that the job's unfinished processes left, and that were not given.
  std::vector<std::string> unmerged_journals;
};

/// Loads the files. It skips the output of an earlier merge and, unless `keep_stale`, the ranks of earlier
/// jobs. `output` is where the merged report will go, or nullopt for standard output. Throws Error.
JobFiles load_job_files(const std::vector<std::string>& paths, const std::optional<std::string>& output,
                        bool keep_stale);

}  // namespace kprof::cli
