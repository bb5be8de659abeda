#include "session/modes.hpp"

#include "base/forks.hpp"
#include "collect/counters/kernel_device_profiler.hpp"
#include "collect/counters/per_device.hpp"
#include "collect/counters/range_device_profiler.hpp"
#include "collect/trace/trace_collector.hpp"
#include "select/filter_data.hpp"

namespace kprof::session {
namespace {

std::shared_ptr<collect::Collector> times_of_ranges(collect::Services& services) {
  return collect::make_trace_collector(services.recorder, services.captures, {0, false, ""});
}

template <class Profiler>
auto for_each_device(const typename Profiler::Options& options) {
  return [options](collect::Services& services) {
    return std::make_shared<collect::PerDeviceCollector<Profiler>>(services, options);
  };
}

}  // namespace

collect::CollectorFactories factories_for(const collect::Settings& settings) {
  // A forked worker as a rule ends by _exit, which would lose the ranges of its last burst.
  const bool strict = settings.read_each_range || base::fork_count() != 0;
  const auto times_only = [strict](collect::Services& services, const std::string& shortfall) {
    return collect::make_trace_collector(services.recorder, services.captures, {0, true, shortfall, strict});
  };
  switch (settings.mode) {
    case Mode::ranges:
      return {collect::RangeDeviceProfiler::traits,
              for_each_device<collect::RangeDeviceProfiler>(
                  {settings.metrics, settings.replay, settings.replay_folder}),
              times_only, times_of_ranges};
    case Mode::kernels:
      return {collect::KernelDeviceProfiler::traits,
              for_each_device<collect::KernelDeviceProfiler>(
                  {settings.metrics, settings.filter.data().graphs.value_or(false)}),
              times_only, nullptr};
    case Mode::timeline: break;
  }
  const auto trace = [options = collect::TraceOptions{settings.sample_interval, true, "", strict}](
                         collect::Services& services) {
    return collect::make_trace_collector(services.recorder, services.captures, options);
  };
  return {collect::tracing_traits, trace, nullptr, nullptr};
}

}  // namespace kprof::session
