#pragma once

#include "cli/command.hpp"

namespace kprof::cli {

/// Takes the program and its arguments off the end of `words`, which are all that follows the subcommand's
/// name. They start after `--`, or at the first word that is neither an option nor an option's value, since
/// Bazel's --run_under and Nsight Compute's users put no `--` there. Throws Error for an unknown option.
std::vector<std::string> take_program_words(std::vector<std::string>& words,
                                            const std::vector<Parameter>& parameters);

}  // namespace kprof::cli
