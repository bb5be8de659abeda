#pragma once

#include "import/compiled/compiled_kernel.hpp"
#include "kprof/report.hpp"

namespace kprof::importers {

/// A report with one record for each kernel and architecture, sorted by name. Without a `block_size`, each
/// record has the block size that gives its kernel the best occupancy.
Report::Data make_build_report(const std::vector<CompiledKernel>& kernels, std::optional<int> block_size);

}  // namespace kprof::importers
