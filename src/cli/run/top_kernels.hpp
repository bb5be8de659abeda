#pragma once

#include <filesystem>

#include "cli/run/program.hpp"
#include "kprof/report.hpp"

namespace kprof::cli {

struct TopResult {
  Report report;
  Ending ending;  ///< Of the last run.
};

/// Runs the program for a timeline, runs it again for the counters of the `count` costliest kernels, and puts
/// those on the timeline. If the second run cannot be made or gives nothing, the report is the timeline, with
/// the reason. The runs write into `folder`.
TopResult profile_top_kernels(const Program& program, std::uint64_t count,
                              const std::filesystem::path& folder);

}  // namespace kprof::cli
