#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kprof::report {

/// This process's rank, from Open MPI, PMI, Slurm or torchrun.
std::optional<int> process_rank();
std::string host_name();

/// Where relative output paths start under Bazel: TEST_UNDECLARED_OUTPUTS_DIR, else BUILD_WORKING_DIRECTORY.
std::optional<std::string> bazel_folder();

/// Expands `%p`, `%h`, `%r` and `%%`, and makes the path absolute. Throws Error for a bad pattern.
std::string resolve_output_path(std::string_view pattern);

}  // namespace kprof::report
