#pragma once

#include <string>
#include <vector>

#include "kprof/filter.hpp"

namespace kprof::select {

/// The variables for the conditions that this filter has, whether those variables are set or not.
std::vector<std::string> variables_for(const KernelFilter& filter);
std::vector<std::string> variables_for(const RangeFilter& filter);

}  // namespace kprof::select
