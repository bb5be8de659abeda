#pragma once

#include "collect/core/settings.hpp"
#include "collect/engine/collectors.hpp"

namespace kprof::session {

/// A row of the table of modes: how to make a mode's collector, its fallback and its timer from a session's
/// options.
using ModeRow = collect::CollectorFactories (*)(const collect::Settings& settings);

ModeRow row_of(Mode mode);

}  // namespace kprof::session
