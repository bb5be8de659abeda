#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kprof/error.hpp"

// Running one of the CUDA Toolkit's programs.
namespace kprof::io {

/// Looks on the PATH, and then under $CUDA_HOME, $CUDA_PATH and /usr/local/cuda.
std::optional<std::string> find_cuda_tool(std::string_view name);

/// A program ran and failed.
class ToolFailure : public Error {
 public:
  ToolFailure(const std::string& message, std::string errors)
      : Error(message), complaint(std::move(errors)) {}
  std::string complaint;  ///< All of its standard error.
};

/// What a program prints, given `input` on its standard input and an empty environment. Throws ToolFailure if
/// it fails, and Error if it cannot be run or outlasts `patience`.
std::string run_tool(const std::string& program, std::vector<std::string> arguments, std::string_view input,
                     std::chrono::minutes patience = std::chrono::minutes(1));

}  // namespace kprof::io
