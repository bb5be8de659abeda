#pragma once

#include <vector>

#include "model/model.hpp"

namespace kprof::analyze {

struct HotSpots;

/// What a record's values show, the most important first. `device` may be null.
std::vector<Finding> find_findings(const Record::Data& record, const Device* device);
/// The same, by these source lines instead of the record's own.
std::vector<Finding> find_findings(const Record::Data& record, const Device* device, const HotSpots& lines);

}  // namespace kprof::analyze
