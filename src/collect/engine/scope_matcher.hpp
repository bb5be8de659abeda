#pragma once

#include "collect/engine/scope.hpp"
#include "select/selector.hpp"

namespace kprof::collect {

/// What a session makes of the program's NVTX ranges.
enum class NvtxUse : std::uint8_t {
  none,
  labels,   ///< They are labels, unless the range filter names them.
  records,  ///< They are selected as any other range is.
};

/// Asks a session's filters about each new scope. The selectors must outlive the result.
Scope::Matcher matcher_of(select::RangeSelector& ranges, const RangeFilter& filter,
                          select::LaunchSelector& launches, NvtxUse nvtx);

}  // namespace kprof::collect
