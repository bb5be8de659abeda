#pragma once

#include "collect/core/settings.hpp"
#include "collect/engine/collectors.hpp"

namespace kprof::collect {

/// The collectors of the settings' mode. This is the only place that names a concrete collector.
CollectorFactories factories_for(const Settings& settings);

}  // namespace kprof::collect
