#pragma once

#include "import/compiled/compiled_kernel.hpp"

namespace kprof::importers {

/// Reads what `cuobjdump --dump-resource-usage --dump-elf-symbols` prints. Only with `--dump-elf` too does
/// that tell relocatable code, and the architecture of a bare cubin. Throws Error with the line and the
/// cause.
CompiledCode read_cuobjdump_listing(std::string_view listing);

}  // namespace kprof::importers
