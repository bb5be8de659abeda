#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "kprof/metric_set.hpp"

using Names = std::vector<std::string>;

inline bool holds(const Names& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

inline Names dropped_names(const std::vector<kprof::Plan::Dropped>& dropped) {
  Names names;
  for (const auto& metric : dropped) names.push_back(metric.name);
  return names;
}
