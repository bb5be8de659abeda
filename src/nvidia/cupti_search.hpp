#pragma once

#include <optional>
#include <string>
#include <vector>

namespace kprof::nvidia {

/// The path of the first shared library in this process whose file name starts with `prefix`.
std::optional<std::string> loaded_library(const std::string& prefix);

/// What to try, in order, where neither the process nor KPROF_CUPTI_LIBRARY gives a CUPTI. A CUPTI that reads
/// counters comes before one that only traces, and the driver's own major version before an older one.
/// `driver` is zero if there is none.
std::vector<std::string> cupti_candidates(int driver, std::vector<std::string> folders);
/// The same for the one folder that KPROF_CUPTI_LIBRARY names.
std::vector<std::string> cupti_candidates_in(const std::string& folder, int driver);

/// The folders of a variable such as PATH.
std::vector<std::string> folders_in(const char* variable);

}  // namespace kprof::nvidia
