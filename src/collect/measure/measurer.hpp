#pragma once

#include <functional>
#include <string_view>

#include "collect/measure/measuring_thread.hpp"

namespace kprof::collect {

/// Session::measure: warm-up runs, then each repeat's passes with the counters on, then traced runs with them
/// off, and last any runs for source lines. Whatever goes wrong, `work` runs at least once. Its exceptions
/// pass through, and leave no record.
Record measure(Engine& engine, Thread& thread, std::string_view name, const std::function<void()>& work,
               const MeasureOptions::Data& options);

/// The same for work that has been timed already, as a sweep's finalist has. The session gets no records.
Repeat count_after_timing(const MeasuringThread& measuring, std::string_view name,
                          const std::function<void()>& work, MeasureOptions::Data options,
                          std::vector<Repeat> timed);

}  // namespace kprof::collect
