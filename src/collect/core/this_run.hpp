#pragma once

#include <cstdint>
#include <optional>

#include "kprof/report.hpp"

// Facts about the process that kprof is in.
namespace kprof::collect {

Run describe_run(Mode mode, Labels labels);

/// Whether the CUDA runtime is loaded as a library, or the driver has been initialised.
bool program_uses_cuda();

/// Equal for two runs of the same executable file with the same arguments.
std::uint64_t program_fingerprint();

/// A diagnostic if the process holds more than one kprof. Each has its own session and cannot see the other's
/// ranges.
std::optional<Diagnostic> second_copy();

}  // namespace kprof::collect
