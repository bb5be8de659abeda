#include "nvidia/source/sass_counter.hpp"

#include <cupti_sass_metrics.h>

#include <cstdlib>
#include <set>

#include "base/scope_exit.hpp"
#include "nvidia/call.hpp"

namespace kprof::nvidia {
namespace {

struct SassMetric {
  const char* name;
  const char* cupti_name;
  bool is_about_memory;
};

constexpr std::array<SassMetric, 7> sass_metrics{{
    {"executions", "smsp__sass_inst_executed", false},
    {"thread_executions", "smsp__sass_thread_inst_executed", false},
    {"active_thread_executions", "smsp__sass_thread_inst_executed_pred_on", false},
    {"global_sectors", "smsp__sass_sectors_mem_global", true},
    {"ideal_global_sectors", "smsp__sass_sectors_mem_global_ideal", true},
    {"shared_wavefronts", "smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared", true},
    {"ideal_shared_wavefronts", "smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared_ideal", true},
}};

// NVIDIA's sample frees the name of every record. If records share a name, it is still freed only once.
void free_function_names(const std::vector<CUpti_SassMetrics_Data>& records) {
  std::set<const char*> names;
  for (const CUpti_SassMetrics_Data& record : records) names.insert(record.functionName);
  for (const char* name : names) std::free(const_cast<char*>(name));
}

}  // namespace

SassCounter::SassCounter(ContextHandle context, int device, const std::string& chip, Counts counts)
    : context_(context), device_(device) {
  std::vector<CUpti_SassMetrics_Config> configs;
  for (const SassMetric& metric : sass_metrics) {
    if (metric.is_about_memory && counts == Counts::executions) continue;
    auto params = KPROF_PARAMS(CUpti_SassMetrics_GetProperties_Params, metric);
    params.pChipName = chip.c_str();
    params.pMetricName = metric.cupti_name;
    KPROF_CUPTI(cuptiSassMetricsGetProperties)(&params);
    names_[params.metric.metricId] = metric.name;
    configs.push_back({params.metric.metricId, CUPTI_SASS_METRICS_OUTPUT_GRANULARITY_GPU});
  }
  auto params = KPROF_PARAMS(CUpti_SassMetricsSetConfig_Params, deviceIndex);
  params.numOfMetricConfig = configs.size();
  params.pConfigs = configs.data();
  params.deviceIndex = static_cast<std::uint32_t>(device);
  KPROF_CUPTI(cuptiSassMetricsSetConfig)(&params);
}

void SassCounter::enable() {
  auto params = KPROF_PARAMS(CUpti_SassMetricsEnable_Params, enableLazyPatching);
  params.ctx = context_;
  params.enableLazyPatching = 1;  // otherwise every kernel of every module is patched now
  KPROF_CUPTI(cuptiSassMetricsEnable)(&params);
  enabled_ = true;
}

SourceReading SassCounter::read() {
  SourceReading reading;
  reading.is_counted = true;
  auto sizes = KPROF_PARAMS(CUpti_SassMetricsGetDataProperties_Params, numOfInstances);
  sizes.ctx = context_;
  KPROF_CUPTI(cuptiSassMetricsGetDataProperties)(&sizes);
  const std::size_t instances = sizes.numOfInstances;
  if (sizes.numOfPatchedInstructionRecords == 0 || instances == 0) return reading;

  // The header's size for these params ends before their last field. Each record takes the same size.
  auto params = KPROF_PARAMS(CUpti_SassMetricsFlushData_Params, numOfInstances);
  std::vector<CUpti_SassMetrics_Data> records(sizes.numOfPatchedInstructionRecords);
  std::vector<CUpti_SassMetrics_InstanceValue> values(records.size() * instances);
  for (std::size_t i = 0; i < records.size(); ++i) {
    records[i].structSize = params.structSize;
    records[i].pInstanceValues = &values[i * instances];
  }
  params.ctx = context_;
  params.numOfPatchedInstructionRecords = records.size();
  params.numOfInstances = instances;
  params.pMetricsData = records.data();
  KPROF_CUPTI(cuptiSassMetricsFlushData)(&params);
  const base::ScopeExit free_names([&] { free_function_names(records); });

  // Nothing says how several metrics share the records, so each value goes by its id.
  for (std::size_t i = 0; i < values.size(); ++i) {
    const CUpti_SassMetrics_Data& record = records[i / instances];
    const auto name = names_.find(values[i].metricId);
    if (name == names_.end() || values[i].value == 0 || record.functionName == nullptr) continue;
    reading.functions[{record.functionName, record.cubinCrc}].push_back(
        {record.pcOffset, name->second, static_cast<std::int64_t>(values[i].value)});
  }
  return reading;
}

void SassCounter::disable() {
  auto params = KPROF_PARAMS(CUpti_SassMetricsDisable_Params, numOfDroppedRecords);
  params.ctx = context_;
  KPROF_CUPTI(cuptiSassMetricsDisable)(&params);
  enabled_ = false;
}

void SassCounter::unset_config() const {
  auto params = KPROF_PARAMS(CUpti_SassMetricsUnsetConfig_Params, deviceIndex);
  params.deviceIndex = static_cast<std::uint32_t>(device_);
  KPROF_CUPTI(cuptiSassMetricsUnsetConfig)(&params);
}

}  // namespace kprof::nvidia
