#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Running one of the CUDA Toolkit's programs.
namespace kprof::io {

/// Looks on the PATH, and then under $CUDA_HOME, $CUDA_PATH and /usr/local/cuda.
std::optional<std::string> find_cuda_tool(std::string_view name);

/// What a program prints, given `input` on its standard input and an empty environment. Throws Error, with
/// the program's own complaint, if it fails or takes over a minute.
std::string run_tool(const std::string& program, std::vector<std::string> arguments, std::string_view input);

}  // namespace kprof::io
