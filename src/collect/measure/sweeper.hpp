#pragma once

#include "collect/engine/engine.hpp"

namespace kprof::collect {

/// Session::sweep: times the points as a Race says, in one stretch of tracing, and then measures the
/// finalists for their counters.
Sweep sweep(Engine& engine, Thread& thread, std::string_view name, const Axes& axes,
            const std::function<void(const Point&)>& work, const SweepOptions::Data& options);

}  // namespace kprof::collect
