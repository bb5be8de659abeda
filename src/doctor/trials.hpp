#pragma once

#include <optional>
#include <string>

#include "kprof/error.hpp"

// Sessions that measure a kernel of known size in the current context. They ignore the KPROF_* variables,
// which are meant for the user's program. Each throws Trouble unless the result is right.
namespace kprof::trials {

struct Passed {
  std::string detail;
  std::optional<Diagnostic> warning = {};
};

/// Needs no context.
Passed subscribe();
Passed count_ranges();
Passed count_kernels();
Passed trace_kernels();
Passed sample_curves();

}  // namespace kprof::trials
