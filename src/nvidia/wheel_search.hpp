#pragma once

#include <string>
#include <vector>

namespace kprof::nvidia {

/// The library folders of NVIDIA's CUPTI wheels in the active Python environment, the nearest first. It reads
/// variables and folders, and does not run Python.
std::vector<std::string> wheel_folders();

}  // namespace kprof::nvidia
