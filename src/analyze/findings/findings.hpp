#pragma once

#include <vector>

#include "model/model.hpp"

namespace kprof::analyze {

/// What a record's values show, the most important first. `device` may be null.
std::vector<Finding> find_findings(const Record::Data& record, const Device* device);

}  // namespace kprof::analyze
