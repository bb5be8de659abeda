#pragma once

// GPU counters as Google Benchmark's user counters:
//
//   for (auto _ : state) { launch(); cudaDeviceSynchronize(); }
//   kprof::add_counters(state, {"dram_bytes", "instructions"}, launch);

#include <benchmark/benchmark.h>

#include <functional>
#include <string>
#include <vector>

#include "kprof/budget.hpp"
#include "kprof/kprof.hpp"

namespace kprof {
namespace detail {

// A State knows its benchmark's name from Google Benchmark 1.8.
template <class State>
auto benchmark_name(const State& state, const char* /*function*/, int)
    -> decltype(std::string(state.name())) {
  return state.name();
}
template <class State>
std::string benchmark_name(const State& /*state*/, const char* function, long) {
  return function;
}

}  // namespace detail

/// Measures `work` as Session::measure does, and sets a counter to the median of each metric. Call it after
/// the timed loop. Its session lasts only as long as the call, so the loop runs with no profiler attached.
///
/// A metric that was not measured makes the benchmark an error, with the reason. With KPROF_UNMEASURED=skip,
/// one that the machine cannot measure is left out, and the benchmark's label says so.
inline void add_counters(::benchmark::State& state, const std::vector<std::string>& metrics,
                         const std::function<void()>& work, const MeasureOptions& options = {},
                         Options session_options = {}, const char* function = __builtin_FUNCTION()) {
  // Counters are summed over the threads, and only one session can exist.
  if (state.thread_index() != 0) return;
  try {
    MetricSet set("warps_launched");
    for (const auto& metric : metrics) set.add(metric);
    Session session(session_options.metrics(set));
    const Measurement measurement =
        session.measure(detail::benchmark_name(state, function, 0), work, options);
    std::string skipped;
    for (const auto& metric : metrics) {
      if (!measurement.get(metric) && detail::may_skip(measurement, false)) {
        skipped += " " + metric;
      } else {
        const double median = measurement[metric];
        state.counters[metric] = median;
      }
    }
    if (!skipped.empty()) state.SetLabel("not measured:" + skipped);
  } catch (const Error& error) {
    state.SkipWithError(error.what());
  }
}

}  // namespace kprof
