#pragma once

#include "cli/command.hpp"

// Nsight Compute's flags that kprof does not have. Each gets a line that says what to use instead.
namespace kprof::cli {

/// Adds them as parameters that the help does not list.
void declare_ncu_flags(std::vector<Parameter>& parameters);

/// Prints the line for each that was given. Throws Error if going on without one would measure or print
/// something other than what the user asked for.
void answer_ncu_flags(const Arguments& arguments);

}  // namespace kprof::cli
