#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "kprof/error.hpp"
#include "nvidia/driver.hpp"

// What is better found out before CUPTI is asked, because it answers vaguely or crashes.
namespace kprof::nvidia {

/// `13000` as `13.0`.
std::string cuda_release(int version);

/// Throws Trouble if CUPTI is older than 11.4, or the driver is of an older major release than CUPTI.
void require_driver_for_cupti();

/// False for a primary context that has been reset. It stays current, and may still name its device. Throws
/// Trouble. Not for use in a callback.
bool is_alive(ContextHandle context);

/// The release of Jetson Linux, such as 35 for JetPack 5, or nothing on any other machine. `root` is the
/// folder that stands for `/`.
std::optional<std::uint64_t> jetson_release(const std::string& root = "");

/// On a Jetson: no access to the profiling device nodes, without which cuptiSubscribe may crash.
std::optional<Diagnostic> tegra_obstacle(const std::string& root = "");

}  // namespace kprof::nvidia
