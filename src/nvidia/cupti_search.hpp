#pragma once

#include <optional>
#include <string>
#include <vector>

namespace kprof::nvidia {

/// The path of the first shared library in this process whose file name starts with `prefix`.
std::optional<std::string> loaded_library(const std::string& prefix);

/// What to try, in order, where neither the process nor KPROF_CUPTI_LIBRARY gives a CUPTI. The driver's own
/// major version comes first. `driver` is zero if there is none.
std::vector<std::string> cupti_candidates(int driver, std::vector<std::string> folders);

std::string folder_of(const std::string& path);

}  // namespace kprof::nvidia
