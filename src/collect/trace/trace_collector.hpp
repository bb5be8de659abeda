#pragma once

#include <memory>
#include <string>

#include "collect/core/collector.hpp"
#include "collect/sync/captures.hpp"

namespace kprof::collect {

struct TraceOptions {
  /// The spacing of the curves in nanoseconds, or zero for none.
  std::int64_t sample_interval = 0;
  /// Whether launches, copies and memsets get records, or only count towards their ranges.
  bool launch_records = true;
  /// Set where tracing stands in for counters that cannot be read: records are `incomplete`, for this reason.
  std::string shortfall;
  /// Options::read_each_range: finished work is read for the journal as each range ends, even in a busy run.
  bool read_each_range = false;
};

constexpr CollectorTraits tracing_traits = [] {
  CollectorTraits wanted;
  wanted.filters_launches = wanted.wants_copies = wanted.sees_graph_nodes = wanted.needs_flush = true;
  wanted.has_cheap_ranges = true;
  wanted.traces = true;
  return wanted;
}();

/// The collector of `timeline` mode, of the fallback without counters, and of Session::measure's timed runs.
/// It starts tracing at once, does not initialise CUDA, and throws nvidia::Trouble if it cannot trace.
/// One at a time, any number in a row.
std::shared_ptr<Collector> make_trace_collector(Recorder& recorder, Captures& captures, TraceOptions options);

}  // namespace kprof::collect
