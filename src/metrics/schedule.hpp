#pragma once

#include <functional>
#include <string>
#include <vector>

#include "metrics/request.hpp"

namespace kprof::metrics {

/// The passes that some metrics take in this order. Throws nvidia::Trouble where CUPTI refuses or fails.
using CountPasses = std::function<int(const std::vector<std::string>&)>;

/// Decides what is collected and in which order: all of a Plan but its derived values. Throws Error, naming
/// them, for required metrics that CUPTI refuses alone or together. Any other Trouble is passed on.
Plan schedule(Request request, const std::string& chip, const CountPasses& count);

}  // namespace kprof::metrics
