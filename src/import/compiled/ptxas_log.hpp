#pragma once

#include "import/compiled/compiled_kernel.hpp"

namespace kprof::importers {

/// Whether the text has a line of `ptxas -v` or `nvlink -v`.
bool is_ptxas_log(std::string_view log);

/// Reads the lines of `ptxas -v` and `nvlink -v` in a build log, and skips all others. nvlink does not name
/// the architecture of a build that has only one; `assumed_architecture`, unless it is empty, then stands in.
/// Throws Error with the line and the cause.
CompiledCode read_ptxas_log(std::string_view log, std::string_view assumed_architecture = {});

}  // namespace kprof::importers
