#pragma once

#include "collect/engine/engine.hpp"

namespace kprof::session {

/// The listeners for Options::graph_nodes and Options::api_calls, as far as this engine needs them. They pass
/// what they hear on to whichever engine is running.
nvidia::FurtherListeners further_listeners_for(collect::Engine& engine);

}  // namespace kprof::session
