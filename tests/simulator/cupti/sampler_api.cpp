// PM sampling's entry points.
#include <map>
#include <memory>

#include "core/faults.hpp"
#include "cupti/sampler.hpp"

namespace sim {
namespace {

using Samplers = std::map<const void*, std::unique_ptr<Sampler>>;

Sampler& enabled_sampler(const void* handle) {
  check_profiler_initialised();
  const auto found = immortal<Samplers>().find(handle);
  if (found == immortal<Samplers>().end()) violation("the PM sampling object is not enabled");
  if (!found->second->belongs_to_this_thread()) violation("another thread enabled this PM sampling object");
  this_event().device = found->second->device().index;
  return *found->second;
}

bool sampler_refused_here() { return in_callback() && has(Fault::no_sampler_in_callback); }

}  // namespace

CUPTI_API(cuptiPmSamplingGetCounterAvailability, CUpti_PmSampling_GetCounterAvailability_Params) {
  check_profiler_initialised();
  const Device* device = find_device(static_cast<int64_t>(p.deviceIndex));
  if (device == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  return give_availability(*device, p.pCounterAvailabilityImage, p.counterAvailabilityImageSize);
}

CUPTI_API(cuptiPmSamplingEnable, CUpti_PmSampling_Enable_Params) {
  check_profiler_initialised();
  Device* device = find_device(static_cast<int64_t>(p.deviceIndex));
  if (device == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  if (const CUptiResult result = counter_access(*device)) return result;
  if (device->sampler != nullptr || sampler_refused_here()) return refuse(CUPTI_ERROR_INVALID_OPERATION);
  if (counters_in_use(*device)) return refuse(CUPTI_ERROR_HARDWARE_BUSY);
  auto sampler = std::make_unique<Sampler>(*device);
  device->sampler = sampler.get();
  p.pPmSamplingObject = reinterpret_cast<CUpti_PmSampling_Object*>(sampler.get());
  immortal<Samplers>()[p.pPmSamplingObject] = std::move(sampler);
  return CUPTI_SUCCESS;
}

CUPTI_API(cuptiPmSamplingDisable, CUpti_PmSampling_Disable_Params) {
  const Sampler& sampler = enabled_sampler(p.pPmSamplingObject);
  if (sampler.started()) out_of_order("sampling is started");
  sampler.device().sampler = nullptr;
  immortal<Samplers>().erase(p.pPmSamplingObject);
  return CUPTI_SUCCESS;
}

CUPTI_GROWN_API(cuptiPmSamplingSetConfig, CUpti_PmSampling_SetConfig_Params, triggerMode) {
  return enabled_sampler(p.pPmSamplingObject).configure(p);
}

CUPTI_API(cuptiPmSamplingGetCounterDataSize, CUpti_PmSampling_GetCounterDataSize_Params) {
  Sampler& sampler = enabled_sampler(p.pPmSamplingObject);
  return sampler.images().plan(sampler.device().gpu, p.pMetricNames, p.numMetrics, p.maxSamples,
                               p.counterDataSize, kBytesPerSample);
}

CUPTI_API(cuptiPmSamplingCounterDataImageInitialize, CUpti_PmSampling_CounterDataImage_Initialize_Params) {
  const ImageFactory& images = enabled_sampler(p.pPmSamplingObject).images();
  const Unlocked unlocked;  // clearing the caller's own memory holds up no launch
  return images.initialise(p.pCounterData, p.counterDataSize);
}

CUPTI_API(cuptiPmSamplingStart, CUpti_PmSampling_Start_Params) {
  Sampler& sampler = enabled_sampler(p.pPmSamplingObject);
  return sampler_refused_here() ? refuse(CUPTI_ERROR_INVALID_OPERATION) : sampler.start();
}

CUPTI_API(cuptiPmSamplingStop, CUpti_PmSampling_Stop_Params) {
  return enabled_sampler(p.pPmSamplingObject).stop();
}

CUPTI_API(cuptiPmSamplingDecodeData, CUpti_PmSampling_DecodeData_Params) {
  return enabled_sampler(p.pPmSamplingObject).decode(p);
}

// The total is the image's room; only the completed samples may be read.
CUPTI_API(cuptiPmSamplingGetCounterDataInfo, CUpti_PmSampling_GetCounterDataInfo_Params) {
  const Image& image = Image::at(p.pCounterDataImage, p.counterDataImageSize);
  p.numTotalSamples = image.capacity;
  p.numPopulatedSamples = p.numCompletedSamples = image.row_count;
  return CUPTI_SUCCESS;
}

CUPTI_API(cuptiPmSamplingCounterDataGetSampleInfo, CUpti_PmSampling_CounterData_GetSampleInfo_Params) {
  enabled_sampler(p.pPmSamplingObject);
  Image& image = Image::at(p.pCounterDataImage, p.counterDataImageSize);
  if (p.sampleIndex >= image.row_count) return CUPTI_ERROR_INVALID_PARAMETER;
  p.startTimestamp = image.row(p.sampleIndex).start_ns;
  p.endTimestamp = image.row(p.sampleIndex).end_ns;
  return CUPTI_SUCCESS;
}

}  // namespace sim
