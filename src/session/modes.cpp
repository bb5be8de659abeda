#include "session/modes.hpp"

#include "collect/counters/kernel_device_profiler.hpp"
#include "collect/counters/per_device.hpp"
#include "collect/counters/range_device_profiler.hpp"
#include "collect/trace/trace_collector.hpp"
#include "select/filter_data.hpp"

namespace kprof::collect {
namespace {

std::shared_ptr<Collector> times_of_ranges(Services& services) {
  return make_trace_collector(services.recorder, services.captures, {0, false, ""});
}

template <class Profiler>
auto for_each_device(const typename Profiler::Options& options) {
  return [options](Services& services) {
    return std::make_shared<PerDeviceCollector<Profiler>>(services, options);
  };
}

}  // namespace

CollectorFactories factories_for(const Settings& settings) {
  const auto times_only = [strict = settings.read_each_range](Services& services,
                                                              const std::string& shortfall) {
    return make_trace_collector(services.recorder, services.captures, {0, true, shortfall, strict});
  };
  switch (settings.mode) {
    case Mode::ranges:
      return {RangeLane::traits,
              for_each_device<RangeLane>({settings.metrics, settings.replay, settings.replay_folder}),
              times_only, times_of_ranges};
    case Mode::kernels:
      return {KernelLane::traits,
              for_each_device<KernelLane>({settings.metrics, settings.filter.data().graphs.value_or(false)}),
              times_only, nullptr};
    case Mode::timeline: break;
  }
  const auto trace = [options = TraceOptions{settings.sample_interval, true, "", settings.read_each_range}](
                         Services& services) {
    return make_trace_collector(services.recorder, services.captures, options);
  };
  return {tracing_traits, trace, nullptr, nullptr};
}

}  // namespace kprof::collect
