// The host API is NVIDIA's. The simulator listens in on configs, and reads its own images itself.
#include <cupti_profiler_host.h>
#include <strings.h>

#include <cstring>
#include <map>

#include "core/image.hpp"
#include "cupti/entry.hpp"

namespace sim {
namespace {

struct HostObject {
  std::string chip;
  CUpti_ProfilerType type = CUPTI_PROFILER_TYPE_RANGE_PROFILER;
  std::set<std::string> metrics;
};
using HostObjects = std::map<const void*, HostObject>;

/// Different requests can give the same bytes, so an image stands for all that made it.
struct KnownConfig {
  std::set<std::string> chips, metrics;
  std::set<CUpti_ProfilerType> types;
  size_t passes = 0;
};
using KnownConfigs = std::map<size_t, KnownConfig>;

size_t hash_of(const uint8_t* bytes, size_t size) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes), size});
}

HostObject& host_object(const void* handle) {
  const auto found = immortal<HostObjects>().find(handle);
  if (found == immortal<HostObjects>().end()) violation("the host object is not initialised");
  return found->second;
}

bool same_chip(const std::string& chip, const char* other) { return strcasecmp(chip.c_str(), other) == 0; }

size_t count_passes(const uint8_t* bytes, size_t size) {
  CUpti_Profiler_Host_GetNumOfPasses_Params params{CUpti_Profiler_Host_GetNumOfPasses_Params_STRUCT_SIZE,
                                                   nullptr, size, const_cast<uint8_t*>(bytes), 0};
  const CUptiResult result =
      call_nvidia(real_cupti_function("cuptiProfilerHostGetNumOfPasses"), CUPTI_ERROR_UNKNOWN, &params);
  return result == CUPTI_SUCCESS ? params.numOfPasses : 0;
}

}  // namespace

HeldConfig::HeldConfig(const uint8_t* bytes, size_t size, const Gpu& gpu, bool for_sampling)
    : bytes_(bytes), size_(size), hash_(hash_of(bytes, size)) {
  if (reinterpret_cast<uintptr_t>(bytes) % 8 != 0) violation("the config image is not aligned to 8");
  KnownConfig& known = immortal<KnownConfigs>()[hash_];
  if (known.passes == 0) known.passes = count_passes(bytes, size);
  passes_ = known.passes;
  if (known.chips.empty()) return;
  metrics_ = &known.metrics;
  bool chip_matches = false;
  for (const std::string& chip : known.chips) chip_matches |= same_chip(chip, gpu.chip);
  if (!chip_matches) violation("the config image is for " + *known.chips.begin() + ", not " + gpu.chip);
  if (known.types.count(for_sampling ? CUPTI_PROFILER_TYPE_PM_SAMPLING
                                     : CUPTI_PROFILER_TYPE_RANGE_PROFILER) == 0) {
    violation("the config image was made for the other kind of profiler");
  }
}

void HeldConfig::check_intact() const {
  check_mapped(bytes_, "the config image");
  if (hash_of(bytes_, size_) != hash_)
    violation("the config image has been freed or changed since SetConfig");
}

CUPTI_GROWN_API(cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize_Params, pHostObject) {
  // On the simulator every counter is available, which NVIDIA takes no image to mean.
  const uint8_t* availability = p.pCounterAvailabilityImage;
  if (const char* chip = chip_of_availability(availability)) {
    if (p.pChipName != nullptr && !same_chip(p.pChipName, chip))
      violation("the availability image is another chip's");
    p.pCounterAvailabilityImage = nullptr;
  }
  const CUptiResult result = real_cupti_call(&p);
  p.pCounterAvailabilityImage = availability;
  if (result == CUPTI_SUCCESS) immortal<HostObjects>()[p.pHostObject] = {p.pChipName, p.profilerType, {}};
  return result;
}

CUPTI_API(cuptiProfilerHostDeinitialize, CUpti_Profiler_Host_Deinitialize_Params) {
  host_object(p.pHostObject);
  immortal<HostObjects>().erase(p.pHostObject);
  return real_cupti_call(&p);
}

CUPTI_API(cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics_Params) {
  HostObject& host = host_object(p.pHostObject);
  const CUptiResult result = real_cupti_call(&p);
  if (result == CUPTI_SUCCESS) host.metrics.insert(p.ppMetricNames, p.ppMetricNames + p.numMetrics);
  return result;
}

CUPTI_API(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage_Params) {
  const HostObject& host = host_object(p.pHostObject);
  if (const CUptiResult result = real_cupti_call(&p)) return result;
  KnownConfig& known = immortal<KnownConfigs>()[hash_of(p.pConfigImage, p.configImageSize)];
  known.chips.insert(host.chip);
  known.types.insert(host.type);
  known.metrics.insert(host.metrics.begin(), host.metrics.end());
  return CUPTI_SUCCESS;
}

CUPTI_API(cuptiProfilerHostEvaluateToGpuValues, CUpti_Profiler_Host_EvaluateToGpuValues_Params) {
  const HostObject& host = host_object(p.pHostObject);
  if (!Image::is_at(p.pCounterDataImage)) return real_cupti_call(&p);
  Image& image = Image::at(p.pCounterDataImage, p.counterDataImageSize);
  if (!same_chip(host.chip, image.chip.data()) || p.rangeIndex >= image.row_count ||
      p.ppMetricNames == nullptr || p.pMetricValues == nullptr) {
    return CUPTI_ERROR_INVALID_PARAMETER;
  }
  image.evaluate(p.rangeIndex, p.ppMetricNames, p.numMetrics, p.pMetricValues);
  return CUPTI_SUCCESS;
}

// The caller frees the name.
CUPTI_API(cuptiProfilerHostGetRangeName, CUpti_Profiler_Host_GetRangeName_Params) {
  if (!Image::is_at(p.pCounterDataImage)) return real_cupti_call(&p);
  Image& image = Image::at(p.pCounterDataImage, p.counterDataImageSize);
  if (p.rangeIndex >= image.row_count) return CUPTI_ERROR_INVALID_PARAMETER;
  p.pRangeName = strdup(image.row(p.rangeIndex).joined_name(p.delimiter).c_str());
  return CUPTI_SUCCESS;
}

}  // namespace sim
