// How large a row of a real counter image is.
#include <cupti_profiler_host.h>

#include <map>

#include "cupti/range_session.hpp"

namespace sim {
namespace {

// On GH100 a row takes 0.10 MB for metrics of one pass, 0.84 MB for nine passes and 1.6 MB for seventeen.
constexpr size_t kRowBytesOfOnePass = 103'500;
constexpr size_t kRowBytesOfEachFurtherPass = 93'000;

template <class Params>
bool ask_nvidia(const char* function, Params& params) {
  return call_nvidia(real_cupti_function(function), CUPTI_ERROR_UNKNOWN, &params) == CUPTI_SUCCESS;
}

size_t passes_of_metrics(const char* chip, const char** metrics, size_t count) {
  struct {
    CUpti_Profiler_Host_Initialize_Params params;
    std::array<char, 64> room;  // newer libraries write past the struct
  } host{};
  host.params.structSize = CUPTI_PROFILER_STRUCT_SIZE(CUpti_Profiler_Host_Initialize_Params, pHostObject);
  host.params.profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER;
  host.params.pChipName = chip;
  if (!ask_nvidia("cuptiProfilerHostInitialize", host.params)) return 1;
  CUpti_Profiler_Host_Object* object = host.params.pHostObject;

  CUpti_Profiler_Host_ConfigAddMetrics_Params add{CUpti_Profiler_Host_ConfigAddMetrics_Params_STRUCT_SIZE,
                                                  nullptr, object, metrics, count};
  CUpti_Profiler_Host_GetConfigImageSize_Params size{
      CUpti_Profiler_Host_GetConfigImageSize_Params_STRUCT_SIZE, nullptr, object, 0};
  size_t passes = 1;
  if (ask_nvidia("cuptiProfilerHostConfigAddMetrics", add) &&
      ask_nvidia("cuptiProfilerHostGetConfigImageSize", size)) {
    std::vector<uint8_t> config(size.configImageSize);
    CUpti_Profiler_Host_GetConfigImage_Params get{CUpti_Profiler_Host_GetConfigImage_Params_STRUCT_SIZE,
                                                  nullptr, object, config.size(), config.data()};
    CUpti_Profiler_Host_GetNumOfPasses_Params counted{CUpti_Profiler_Host_GetNumOfPasses_Params_STRUCT_SIZE,
                                                      nullptr, config.size(), config.data(), 0};
    if (ask_nvidia("cuptiProfilerHostGetConfigImage", get) &&
        ask_nvidia("cuptiProfilerHostGetNumOfPasses", counted))
      passes = std::max<size_t>(counted.numOfPasses, 1);
  }
  CUpti_Profiler_Host_Deinitialize_Params end{CUpti_Profiler_Host_Deinitialize_Params_STRUCT_SIZE, nullptr,
                                              object};
  ask_nvidia("cuptiProfilerHostDeinitialize", end);
  return passes;
}

}  // namespace

size_t real_row_bytes(const Gpu& gpu, const char** metrics, size_t count) {
  if (metrics == nullptr) return 0;
  struct KnownPasses : std::map<std::string, size_t> {};
  std::string key = gpu.chip;
  for (size_t i = 0; i < count; ++i) key.append(",").append(metrics[i]);
  if (immortal<KnownPasses>().count(key) == 0) {
    const size_t passes = passes_of_metrics(gpu.chip, metrics, count);  // it lets go of the lock
    immortal<KnownPasses>()[key] = passes;
  }
  return kRowBytesOfOnePass + (immortal<KnownPasses>()[key] - 1) * kRowBytesOfEachFurtherPass;
}

}  // namespace sim
