#pragma once

#include <string>

#include "nvidia/bytes.hpp"
#include "nvidia/driver.hpp"

// What the Range Profiler and PM sampling both need first. CUDA must be initialised. All throw Trouble.
namespace kprof::nvidia {

enum class CounterApi { range_profiler, pm_sampling };

/// cuptiProfilerInitialize. It is never undone: DeInitialize is not counted, and a second call crashes.
void initialise_profiler();
/// Throws with the reason (architecture, vGPU, WSL, ...) unless the device can be profiled.
void require_support(int device, CounterApi api);
/// As `GH100`.
std::string chip_name(int device);
/// Which counters this context can read. It may fail while a profiler is enabled on the device.
Bytes counter_availability(ContextHandle context);

}  // namespace kprof::nvidia
