#pragma once

#include <string>

#include "kprof/compare.hpp"

// A comparison as CI services read it. Each format reports a failure exactly if the comparison did not pass.
namespace kprof::render {

/// Workflow commands: an error for each failure, a warning for each inconclusive pair, and one notice.
std::string comparison_github(const Comparison& comparison);

/// A test case for each pair, and one for each failure that is not a pair's verdict.
std::string comparison_junit(const Comparison& comparison);

}  // namespace kprof::render
