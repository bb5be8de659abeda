#pragma once

#include <vector>

#include "analyze/diff/contrast.hpp"

namespace kprof::analyze {

/// The few changes that best account for a change of time, the costliest first. Each of them moved the way
/// that slows the slower record, and by enough to matter.
std::vector<Cause> find_causes(const TimeChange& change);

}  // namespace kprof::analyze
