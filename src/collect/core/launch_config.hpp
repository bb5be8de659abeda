#pragma once

#include "analyze/occupancy/launch_facts.hpp"
#include "nvidia/callbacks/subscriber.hpp"
#include "nvidia/driver.hpp"
#include "nvidia/tracing/activity.hpp"

// The two sources of a launch's facts.
namespace kprof::collect {

/// From a launch call, and from its kernel's attributes if the driver gave them.
analyze::LaunchConfig called_config(const nvidia::WorkCall& call,
                                    const std::optional<nvidia::KernelAttributes>& attributes);

/// From a kernel's activity record. It has no local memory: the record tells what the driver reserved, which
/// need not be what the kernel uses.
analyze::LaunchConfig traced_config(const nvidia::Activity& kernel);

}  // namespace kprof::collect
