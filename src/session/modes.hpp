#pragma once

#include "collect/core/settings.hpp"
#include "collect/engine/collectors.hpp"

namespace kprof::session {

/// The collectors of the settings' mode. This is the only place that names a concrete collector.
collect::CollectorFactories factories_for(const collect::Settings& settings);

}  // namespace kprof::session
