#pragma once

#include <string>
#include <vector>

#include "base/text/flag.hpp"
#include "kprof/filter.hpp"

namespace kprof::select {

/// The variables for the conditions that this filter has, whether those variables are set or not.
std::vector<std::string> variables_for(const KernelFilter& filter);
std::vector<std::string> variables_for(const RangeFilter& filter);

/// A filter's option, and the two ways to set it from outside the program.
struct FilterFlag {
  const char* option;
  const char* variable;
  text::Flag flag;
};
std::vector<FilterFlag> kernel_filter_flags();
std::vector<FilterFlag> range_filter_flags();

}  // namespace kprof::select
