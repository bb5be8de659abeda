#pragma once

// GPU counters as Google Benchmark's user counters:
//
//   for (auto _ : state) { launch(); cudaDeviceSynchronize(); }
//   kprof::add_counters(state, {"dram_bytes", "instructions"}, launch);

#include <benchmark/benchmark.h>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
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

// A State's name leaves out its arguments, and most releases of Google Benchmark do not tell
// how many there are. C++ lets an explicit instantiation name a private member.
const std::vector<std::int64_t>& benchmark_arguments(const ::benchmark::State& state);
template <std::vector<std::int64_t> benchmark::State::*Member>
struct BenchmarkArguments {
  friend const std::vector<std::int64_t>& benchmark_arguments(const ::benchmark::State& state) {
    return state.*Member;
  }
};
template struct BenchmarkArguments<&::benchmark::State::range_>;

/// Google Benchmark calls a function with one iteration, and then with more and more until the time is long
/// enough. This keeps the first call's measurement for those that follow.
class BenchmarkCalls {
 public:
  static BenchmarkCalls& of(const ::benchmark::State& state, const std::string& name,
                            const std::vector<std::string>& metrics, const MeasureOptions& options) {
    using Words = std::vector<std::string>;
    static std::map<std::tuple<std::string, std::vector<std::int64_t>, int, Words, Words>, BenchmarkCalls>
        all;
    Words labels;
    for (const Label& label : labels_of(options)) labels.insert(labels.end(), {label.key, label.value});
    return all[{name, benchmark_arguments(state), state.threads(), metrics, labels}];
  }

  /// Calls `measure`, unless this call goes on from the one before.
  template <class Measure>
  Measurement measure_once(::benchmark::IterationCount iterations, const Measure& measure) {
    const auto before = std::exchange(iterations_, iterations);
    if (kept_ && iterations > 1 && iterations >= before) return *kept_;
    kept_.reset();
    Measurement measurement = measure();
    // Two calls in a row with one iteration may be for different work, which later calls could not tell
    // apart.
    if (iterations == 1 && before != 1) kept_ = measurement;
    return measurement;
  }

 private:
  ::benchmark::IterationCount iterations_ = 0;
  std::optional<Measurement> kept_;
};

}  // namespace detail

/// Measures `work` as Session::measure does, and sets a counter to the median of each metric. Call it after
/// the timed loop. Its session lasts only as long as the call, so the loop runs with no profiler attached.
/// It measures once for each benchmark, though Google Benchmark calls the function many times to calibrate.
///
/// A metric that was not measured makes the benchmark an error, with the reason. With KPROF_UNMEASURED=skip,
/// one that the machine cannot measure is left out, and the benchmark's label says so.
inline void add_counters(::benchmark::State& state, const std::vector<std::string>& metrics,
                         const std::function<void()>& work, const MeasureOptions& options = {},
                         Options session_options = {}, const char* function = __builtin_FUNCTION()) {
  // Counters are summed over the threads, and only one session can exist.
  if (state.thread_index() != 0) return;
  try {
    const std::string name = detail::benchmark_name(state, function, 0);
    const auto measure = [&] {
      MetricSet set("warps_launched");
      for (const auto& metric : metrics) set.add(metric);
      Session session(session_options.metrics(set));
      return session.measure(name, work, options);
    };
    const Measurement measurement =
        detail::BenchmarkCalls::of(state, name, metrics, options).measure_once(state.max_iterations, measure);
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
