#include "nvidia/counters/host_object.hpp"

#include <cupti_profiler_host.h>

#include <utility>

#include "nvidia/call.hpp"

namespace kprof::nvidia {
namespace {

static_assert(static_cast<int>(MetricType::counter) == CUPTI_METRIC_TYPE_COUNTER &&
              static_cast<int>(MetricType::ratio) == CUPTI_METRIC_TYPE_RATIO &&
              static_cast<int>(MetricType::throughput) == CUPTI_METRIC_TYPE_THROUGHPUT);

}  // namespace

std::vector<std::string> listed_chips() {
  auto params = KPROF_PARAMS(CUpti_Profiler_Host_GetSupportedChips_Params, ppChipNames);
  KPROF_CUPTI(cuptiProfilerHostGetSupportedChips)(&params);
  return {params.ppChipNames, params.ppChipNames + params.numChips};
}

int passes_of(const Bytes& config_image) {
  auto params = KPROF_PARAMS(CUpti_Profiler_Host_GetNumOfPasses_Params, numOfPasses);
  params.configImageSize = config_image.size();
  params.pConfigImage = const_cast<std::uint8_t*>(config_image.data());  // NOLINT(*-const-cast): only read
  KPROF_CUPTI(cuptiProfilerHostGetNumOfPasses)(&params);
  return static_cast<int>(params.numOfPasses);
}

HostObject::HostObject(std::string chip, CounterApi api, Bytes availability)
    : chip_(std::move(chip)), availability_(std::move(availability)) {
  const SetUp of_a_chip;
  auto params = KPROF_PARAMS(CUpti_Profiler_Host_Initialize_Params, pHostObject);
  params.profilerType =
      api == CounterApi::pm_sampling ? CUPTI_PROFILER_TYPE_PM_SAMPLING : CUPTI_PROFILER_TYPE_RANGE_PROFILER;
  params.pChipName = chip_.c_str();
  params.pCounterAvailabilityImage = availability_.empty() ? nullptr : availability_.data();
  KPROF_CUPTI(cuptiProfilerHostInitialize)(&params);
  handle_ = params.pHostObject;
}

HostObject::~HostObject() {
  try {
    close();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it costs some host memory, and no more
  }
}

void HostObject::close() {
  if (handle_ == nullptr) return;
  auto params = KPROF_PARAMS(CUpti_Profiler_Host_Deinitialize_Params, pHostObject);
  params.pHostObject = std::exchange(handle_, nullptr);
  KPROF_CUPTI(cuptiProfilerHostDeinitialize)(&params);
}

std::vector<std::string> HostObject::base_metrics(MetricType type) {
  auto params = KPROF_PARAMS(CUpti_Profiler_Host_GetBaseMetrics_Params, numMetrics);
  params.pHostObject = handle_;
  params.metricType = static_cast<CUpti_MetricType>(type);
  KPROF_CUPTI(cuptiProfilerHostGetBaseMetrics)(&params);
  return {params.ppMetricNames, params.ppMetricNames + params.numMetrics};
}

std::vector<std::string> HostObject::suffixes(MetricType type, const std::string& metric) {
  auto params = KPROF_PARAMS(CUpti_Profiler_Host_GetSubMetrics_Params, ppSubMetrics);
  params.pHostObject = handle_;
  params.metricType = static_cast<CUpti_MetricType>(type);
  params.pMetricName = metric.c_str();
  KPROF_CUPTI(cuptiProfilerHostGetSubMetrics)(&params);
  return {params.ppSubMetrics, params.ppSubMetrics + params.numOfSubmetrics};
}

MetricProperties HostObject::properties(const std::string& metric) {
  auto params = KPROF_PARAMS(CUpti_Profiler_Host_GetMetricProperties_Params, metricType);
  params.pHostObject = handle_;
  params.pMetricName = metric.c_str();
  KPROF_CUPTI(cuptiProfilerHostGetMetricProperties)(&params);
  return {params.pDescription != nullptr ? params.pDescription : "",
          params.pDimUnit != nullptr ? params.pDimUnit : ""};
}

Bytes HostObject::config_image(const char** metrics, std::size_t count) {
  auto add = KPROF_PARAMS(CUpti_Profiler_Host_ConfigAddMetrics_Params, numMetrics);
  add.pHostObject = handle_;
  add.ppMetricNames = metrics;
  add.numMetrics = count;
  KPROF_CUPTI(cuptiProfilerHostConfigAddMetrics)(&add);

  auto size = KPROF_PARAMS(CUpti_Profiler_Host_GetConfigImageSize_Params, configImageSize);
  size.pHostObject = handle_;
  KPROF_CUPTI(cuptiProfilerHostGetConfigImageSize)(&size);

  Bytes image(size.configImageSize);
  auto get = KPROF_PARAMS(CUpti_Profiler_Host_GetConfigImage_Params, pConfigImage);
  get.pHostObject = handle_;
  get.configImageSize = image.size();
  get.pConfigImage = image.data();
  KPROF_CUPTI(cuptiProfilerHostGetConfigImage)(&get);
  return image;
}

void HostObject::evaluate(const Bytes& counters, std::size_t index, const char** metrics, std::size_t count,
                          double* numbers) {
  auto params = KPROF_PARAMS(CUpti_Profiler_Host_EvaluateToGpuValues_Params, pMetricValues);
  params.pHostObject = handle_;
  params.pCounterDataImage = counters.data();
  params.counterDataImageSize = counters.size();
  params.rangeIndex = index;
  params.ppMetricNames = metrics;
  params.numMetrics = count;
  params.pMetricValues = numbers;
  KPROF_CUPTI(cuptiProfilerHostEvaluateToGpuValues)(&params);
}

}  // namespace kprof::nvidia
