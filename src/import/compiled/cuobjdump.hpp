#pragma once

#include "import/compiled/compiled_kernel.hpp"
#include "io/input.hpp"

namespace kprof::importers {

/// Whether a file that starts so is an ELF file, an archive or a fatbin.
bool is_compiled_file(std::string_view start);

/// The kernels of such a file, none if it has no GPU code. `input` is at the start of the file, and
/// `cuobjdump` is empty unless the user chose the program. Throws Error.
CompiledCode run_cuobjdump(const std::string& path, io::Input& input, const std::string& cuobjdump);

}  // namespace kprof::importers
