#include "nvidia/counters/nvperf.hpp"

#include <nvperf_cuda_host.h>
#include <nvperf_host.h>

#include <algorithm>
#include <utility>

#include "nvidia/bytes.hpp"
#include "nvidia/call.hpp"

namespace kprof::nvidia {
namespace {

class MetricsEvaluator {
 public:
  explicit MetricsEvaluator(const std::string& chip) {
    auto size = KPROF_PARAMS(NVPW_CUDA_MetricsEvaluator_CalculateScratchBufferSize_Params, scratchBufferSize);
    size.pChipName = chip.c_str();
    KPROF_NVPERF(NVPW_CUDA_MetricsEvaluator_CalculateScratchBufferSize)(&size);
    scratch_.resize(size.scratchBufferSize);

    auto params = KPROF_PARAMS(NVPW_CUDA_MetricsEvaluator_Initialize_Params, pMetricsEvaluator);
    params.pScratchBuffer = scratch_.data();
    params.scratchBufferSize = scratch_.size();
    params.pChipName = chip.c_str();
    KPROF_NVPERF(NVPW_CUDA_MetricsEvaluator_Initialize)(&params);
    handle_ = params.pMetricsEvaluator;
  }
  ~MetricsEvaluator() {
    try {
      close();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): another failure is on its way out
    }
  }
  MetricsEvaluator(const MetricsEvaluator&) = delete;
  MetricsEvaluator& operator=(const MetricsEvaluator&) = delete;

  void close() {
    if (handle_ == nullptr) return;
    auto params = KPROF_PARAMS(NVPW_MetricsEvaluator_Destroy_Params, pMetricsEvaluator);
    params.pMetricsEvaluator = std::exchange(handle_, nullptr);
    KPROF_NVPERF(NVPW_MetricsEvaluator_Destroy)(&params);
  }

  std::size_t index_of(const std::string& metric) {
    auto params = KPROF_PARAMS(NVPW_MetricsEvaluator_GetMetricTypeAndIndex_Params, metricIndex);
    params.pMetricsEvaluator = handle_;
    params.pMetricName = metric.c_str();
    KPROF_NVPERF(NVPW_MetricsEvaluator_GetMetricTypeAndIndex)(&params);
    return params.metricIndex;
  }

  std::vector<std::size_t> counters_under(std::size_t throughput) {
    std::vector<std::size_t> counters;
    for (std::vector<std::size_t> waiting{throughput}; !waiting.empty();) {
      auto params =
          KPROF_PARAMS(NVPW_MetricsEvaluator_GetThroughputMetricProperties_Params, pSubThroughputIndices);
      params.pMetricsEvaluator = handle_;
      params.throughputMetricIndex = waiting.back();
      waiting.pop_back();
      KPROF_NVPERF(NVPW_MetricsEvaluator_GetThroughputMetricProperties)(&params);
      counters.insert(counters.end(), params.pCounterIndices, params.pCounterIndices + params.numCounters);
      waiting.insert(waiting.end(), params.pSubThroughputIndices,
                     params.pSubThroughputIndices + params.numSubThroughputs);
    }
    return counters;
  }

  std::vector<std::string> counter_names(const std::vector<std::size_t>& counters) {
    auto params = KPROF_PARAMS(NVPW_MetricsEvaluator_GetMetricNames_Params, numMetrics);
    params.pMetricsEvaluator = handle_;
    params.metricType = NVPW_METRIC_TYPE_COUNTER;
    KPROF_NVPERF(NVPW_MetricsEvaluator_GetMetricNames)(&params);
    std::vector<std::string> names;
    for (const std::size_t counter : counters) {
      if (counter < params.numMetrics)
        names.emplace_back(params.pMetricNames + params.pMetricNameBeginIndices[counter]);
    }
    return names;
  }

 private:
  Bytes scratch_;  // The evaluator lives in it.
  NVPW_MetricsEvaluator* handle_ = nullptr;
};

}  // namespace

void initialise_nvperf() {
  [[maybe_unused]] static const bool done = [] {
    auto params = KPROF_PARAMS(NVPW_InitializeHost_Params, pPriv);
    KPROF_NVPERF(NVPW_InitializeHost)(&params);
    return true;
  }();
}

std::vector<std::string> throughput_parts(const std::string& chip, const std::string& throughput) {
  initialise_nvperf();
  MetricsEvaluator evaluator(chip);
  auto names = evaluator.counter_names(evaluator.counters_under(evaluator.index_of(throughput)));
  evaluator.close();
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

}  // namespace kprof::nvidia
