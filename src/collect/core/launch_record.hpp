#pragma once

#include <optional>

#include "collect/core/collector.hpp"

// For collectors that give a launch its record from the launch's own call.
namespace kprof::collect {

/// The kernel's function name, or "graph". It lives as long as the session.
const std::string& name_of(const Work& work);

/// Nothing for a graph, and nothing but a diagnostic if the driver refuses.
std::optional<nvidia::KernelAttributes> attributes_of(const Work& work, Recorder& recorder);

/// The launch's record with its identity and its launch statistics, but no values yet.
Record::Data start_record(const Work& work, const std::optional<nvidia::KernelAttributes>& attributes);

}  // namespace kprof::collect
