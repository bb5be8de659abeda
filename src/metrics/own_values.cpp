#include "metrics/own_values.hpp"

#include <algorithm>

#include "analyze/launch_facts.hpp"

namespace kprof::metrics {

const std::vector<MetricInfo>& own_values() {
  static const auto* const values = [] {
    auto* all = new std::vector<MetricInfo>{
        {"elapsed", "ns", "Time on the GPU from start to end, gaps between launches included"},
        {"kernel_time", "ns", "The sum of the kernels' durations"},
        {"declared_bytes", "byte", "Bytes that the measurement says it moves"},
        {"declared_flops", "flop", "Floating-point operations that the measurement says it does"},
        {"achieved_bandwidth", "byte/s", "Declared bytes over time"},
        {"achieved_flops", "flop/s", "Declared floating-point operations over time"},
    };
    for (const auto& fact : analyze::launch_fact_info()) all->push_back(fact);
    return all;
  }();
  return *values;
}

const MetricInfo* find_own_value(std::string_view name) {
  const auto& values = own_values();
  const auto found =
      std::find_if(values.begin(), values.end(), [&](auto& value) { return value.name == name; });
  return found != values.end() ? &*found : nullptr;
}

}  // namespace kprof::metrics
