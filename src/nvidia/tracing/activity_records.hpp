#pragma once

#include <optional>

#include "nvidia/libraries.hpp"
#include "nvidia/tracing/activity.hpp"

namespace kprof::nvidia {

/// Reads a `CUpti_Activity`. Nothing for a kind that another tool in the process turned on.
/// `version` is that of the CUPTI that wrote the record, and says where the record ends.
std::optional<Activity> read_activity(const void* record, int version = cupti_version());

}  // namespace kprof::nvidia
