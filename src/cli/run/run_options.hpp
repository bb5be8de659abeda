#pragma once

#include "cli/command.hpp"
#include "cli/run/program.hpp"

namespace kprof::cli {

/// What `kprof run` is to do, from its flags, the user's variables and its defaults.
struct RunOptions {
  Program program;
  std::optional<std::string> output;  ///< An absolute pattern.
  std::uint64_t top = 0;              ///< How many kernels --top asks for, or 0.
  bool prints_report = true;
};

/// Throws Error for all that can be known to be wrong before the program runs.
RunOptions read_run_options(const Arguments& arguments);

}  // namespace kprof::cli
