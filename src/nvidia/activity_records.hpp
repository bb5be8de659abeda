#pragma once

#include <optional>

#include "nvidia/activity.hpp"

namespace kprof::nvidia {

/// Reads a `CUpti_Activity`. Nothing for a kind that another tool in the process turned on.
std::optional<Activity> read_activity(const void* record);

}  // namespace kprof::nvidia
