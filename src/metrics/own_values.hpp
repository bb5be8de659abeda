#pragma once

#include <string_view>
#include <vector>

#include "kprof/metric_set.hpp"

namespace kprof::metrics {

/// The values that kprof works out itself: times, declared work and launch facts. A set may name them, and
/// collects nothing for them.
const std::vector<MetricInfo>& own_values();
/// Null unless `name` is the exact name of one.
const MetricInfo* find_own_value(std::string_view name);

}  // namespace kprof::metrics
