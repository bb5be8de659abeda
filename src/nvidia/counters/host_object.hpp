#pragma once

#include <string>
#include <vector>

#include "nvidia/bytes.hpp"
#include "nvidia/counters/profiler_support.hpp"

struct CUpti_Profiler_Host_Object;

// CUPTI's knowledge of each chip's metrics. None of it needs a GPU. Everything here throws Trouble.
namespace kprof::nvidia {

enum class MetricType { counter, ratio, throughput };

struct MetricProperties {
  std::string description;
  std::string unit;  ///< As CUPTI spells it: `gpc_cycle/second`.
};

/// What CUPTI lists. It holds old chips for which no host object can be made.
std::vector<std::string> listed_chips();

int passes_of(const Bytes& config_image);

/// Not thread-safe.
class HostObject {
 public:
  /// `availability` may be empty.
  HostObject(std::string chip, CounterApi api, Bytes availability);
  ~HostObject();
  HostObject(const HostObject&) = delete;
  HostObject& operator=(const HostObject&) = delete;

  /// Ends the object as the destructor would, but can tell of a failure.
  void close();

  std::vector<std::string> base_metrics(MetricType type);
  /// All that may follow the metric's base name: `.sum`, `.sum.per_second`, ... For this and the next, CUPTI
  /// 12 needs a full name.
  std::vector<std::string> suffixes(MetricType type, const std::string& metric);
  MetricProperties properties(const std::string& metric);

  /// Call it once: metrics accumulate, and after one refused name every later call fails.
  Bytes config_image(const char** metrics, std::size_t count);
  void evaluate(const Bytes& counters, std::size_t index, const char** metrics, std::size_t count,
                double* numbers);

 private:
  // CUPTI does not say that it copies these two.
  std::string chip_;
  Bytes availability_;
  CUpti_Profiler_Host_Object* handle_ = nullptr;
};

}  // namespace kprof::nvidia
