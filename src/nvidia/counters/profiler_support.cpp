#include "nvidia/counters/profiler_support.hpp"

#include <cupti_profiler_target.h>
#include <cupti_target.h>

#include <array>

#include "nvidia/call.hpp"

namespace kprof::nvidia {

void initialise_profiler() {
  auto params = KPROF_PARAMS(CUpti_Profiler_Initialize_Params, pPriv);
  KPROF_CUPTI(cuptiProfilerInitialize)(&params);
}

void require_support(int device, CounterApi api) {
  auto params = KPROF_PARAMS(CUpti_Profiler_DeviceSupported_Params, api);
  params.cuDevice = device;
  params.api = api == CounterApi::pm_sampling ? CUPTI_PROFILER_PM_SAMPLING : CUPTI_PROFILER_RANGE_PROFILING;
  KPROF_CUPTI(cuptiProfilerDeviceSupported)(&params);
  const auto refused = [](CUpti_Profiler_Support_Level level) {
    return level == CUPTI_PROFILER_CONFIGURATION_UNSUPPORTED ||
           level == CUPTI_PROFILER_CONFIGURATION_DISABLED;
  };
  if (!refused(params.isSupported)) return;

  struct Obstacle {
    CUpti_Profiler_Support_Level level;
    const char* cause;
    const char* fix;
  };
  const std::array<Obstacle, 7> obstacles{{
      {params.architecture, "this CUPTI does not support its architecture",
       "Use a GPU of compute capability 7.5 or later, with a CUPTI at least as new as the GPU."},
      {params.sli, "it is in SLI", "Turn SLI off."},
      {params.vGpu, "it is a virtual GPU without profiling",
       "Ask its administrator to enable profiling for the VM."},
      {params.confidentialCompute, "confidential computing is on",
       "Profile on a GPU that has it turned off."},
      {params.cmp, "it is a mining card", "Use another GPU."},
      {params.wsl, "this WSL does not allow it", "Use WSL 2 with driver 525 or later."},
      {params.isSupported, "CUPTI does not support this model", "Try a newer CUPTI, or another GPU."},
  }};
  for (const Obstacle& obstacle : obstacles) {
    if (!refused(obstacle.level)) continue;
    throw Trouble({"unsupported_gpu",
                   "GPU " + std::to_string(device) + " has no readable counters: " + obstacle.cause,
                   obstacle.fix});
  }
}

std::string chip_name(int device) {
  auto params = KPROF_PARAMS(CUpti_Device_GetChipName_Params, pChipName);
  params.deviceIndex = static_cast<std::size_t>(device);
  KPROF_CUPTI(cuptiDeviceGetChipName)(&params);
  return params.pChipName != nullptr ? params.pChipName : "";
}

Bytes counter_availability(ContextHandle context) {
  auto params = KPROF_PARAMS(CUpti_Profiler_GetCounterAvailability_Params, pCounterAvailabilityImage);
  params.ctx = context;
  KPROF_CUPTI(cuptiProfilerGetCounterAvailability)(&params);
  Bytes image(params.counterAvailabilityImageSize);
  params.pCounterAvailabilityImage = image.data();
  KPROF_CUPTI(cuptiProfilerGetCounterAvailability)(&params);
  return image;
}

}  // namespace kprof::nvidia
