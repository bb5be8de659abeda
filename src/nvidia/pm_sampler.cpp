#include "nvidia/pm_sampler.hpp"

#include <cupti_pmsampling.h>

#include <utility>

#include "nvidia/call.hpp"
#include "text/strings.hpp"

namespace kprof::nvidia {

Bytes sampling_availability(int device) {
  auto params = KPROF_PARAMS(CUpti_PmSampling_GetCounterAvailability_Params, pCounterAvailabilityImage);
  params.deviceIndex = static_cast<std::size_t>(device);
  KPROF_CUPTI(cuptiPmSamplingGetCounterAvailability)(&params);
  Bytes image(params.counterAvailabilityImageSize);
  params.pCounterAvailabilityImage = image.data();
  KPROF_CUPTI(cuptiPmSamplingGetCounterAvailability)(&params);
  return image;
}

bool samples_by_cycles(std::string_view chip) { return text::starts_with(chip, "TU") || chip == "GA100"; }

PmSampler::PmSampler(SamplingPlan plan) : plan_(std::move(plan)) {
  auto params = KPROF_PARAMS(CUpti_PmSampling_Enable_Params, pPmSamplingObject);
  params.deviceIndex = static_cast<std::size_t>(plan_.device);
  KPROF_CUPTI(cuptiPmSamplingEnable)(&params);
  object_ = params.pPmSamplingObject;
  try {
    start();
  } catch (...) {
    abandon();
    throw;
  }
}

PmSampler::~PmSampler() { abandon(); }

// The error that led here is the one to report.
void PmSampler::abandon() noexcept {
  for (const auto step : {&PmSampler::stop, &PmSampler::disable}) {
    try {
      (this->*step)();
    } catch (const std::exception&) {
      continue;
    }
  }
}

void PmSampler::start() {
  auto config = KPROF_PARAMS(CUpti_PmSampling_SetConfig_Params, triggerMode);
  config.pPmSamplingObject = object_;
  config.configSize = plan_.config->image().size();
  config.pConfig = plan_.config->image().data();
  config.hardwareBufferSize = plan_.hardware_buffer_bytes;
  config.samplingInterval = plan_.interval;
  config.triggerMode = plan_.by_cycles ? CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL
                                       : CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL;
  KPROF_CUPTI(cuptiPmSamplingSetConfig)(&config);

  auto size = KPROF_PARAMS(CUpti_PmSampling_GetCounterDataSize_Params, counterDataSize);
  size.pPmSamplingObject = object_;
  size.pMetricNames = plan_.config->metric_pointers();
  size.numMetrics = plan_.config->metrics().size();
  size.maxSamples = plan_.samples_per_decode;
  KPROF_CUPTI(cuptiPmSamplingGetCounterDataSize)(&size);
  image_.resize(size.counterDataSize);
  reset_image();

  auto params = KPROF_PARAMS(CUpti_PmSampling_Start_Params, pPmSamplingObject);
  params.pPmSamplingObject = object_;
  KPROF_CUPTI(cuptiPmSamplingStart)(&params);
  started_ = true;
}

void PmSampler::reset_image() {
  auto params = KPROF_PARAMS(CUpti_PmSampling_CounterDataImage_Initialize_Params, pCounterData);
  params.pPmSamplingObject = object_;
  params.counterDataSize = image_.size();
  params.pCounterData = image_.data();
  KPROF_CUPTI(cuptiPmSamplingCounterDataImageInitialize)(&params);
}

PmSampler::Decoded PmSampler::decode(Samples& samples) {
  auto params = KPROF_PARAMS(CUpti_PmSampling_DecodeData_Params, overflow);
  params.pPmSamplingObject = object_;
  params.pCounterDataImage = image_.data();
  params.counterDataImageSize = image_.size();
  const auto& decode_data = KPROF_CUPTI(cuptiPmSamplingDecodeData);
  const CUptiResult result = decode_data.raw(&params);
  // The header promises both signs of an overflow, but other results have been seen with the flag. Nothing
  // says what the image holds then, so it is not read.
  if (params.overflow != 0 || result == CUPTI_ERROR_OUT_OF_MEMORY) return Decoded::overflow;
  decode_data.check(result);

  const std::size_t count = read_image(samples);
  reset_image();
  // The stop reason OTHER comes with good samples too.
  const bool exhausted = params.decodeStopReason == CUPTI_PM_SAMPLING_DECODE_STOP_REASON_END_OF_RECORDS;
  return exhausted || count == 0 ? Decoded::all : Decoded::some;
}

std::size_t PmSampler::read_image(Samples& samples) {
  auto info = KPROF_PARAMS(CUpti_PmSampling_GetCounterDataInfo_Params, numCompletedSamples);
  info.pCounterDataImage = image_.data();
  info.counterDataImageSize = image_.size();
  KPROF_CUPTI(cuptiPmSamplingGetCounterDataInfo)(&info);

  std::vector<double> row(plan_.config->metrics().size());
  for (std::size_t index = 0; index < info.numCompletedSamples; ++index) {
    if (!std::exchange(first_seen_, true)) continue;
    auto sample = KPROF_PARAMS(CUpti_PmSampling_CounterData_GetSampleInfo_Params, endTimestamp);
    sample.pPmSamplingObject = object_;
    sample.pCounterDataImage = image_.data();
    sample.counterDataImageSize = image_.size();
    sample.sampleIndex = index;
    KPROF_CUPTI(cuptiPmSamplingCounterDataGetSampleInfo)(&sample);
    plan_.config->evaluate(image_, index, row.data());
    samples.values.insert(samples.values.end(), row.begin(), row.end());
    samples.spans.push_back(
        {static_cast<std::int64_t>(sample.startTimestamp), static_cast<std::int64_t>(sample.endTimestamp)});
  }
  return info.numCompletedSamples;
}

void PmSampler::stop() {
  if (!started_) return;
  auto params = KPROF_PARAMS(CUpti_PmSampling_Stop_Params, pPmSamplingObject);
  params.pPmSamplingObject = object_;
  KPROF_CUPTI(cuptiPmSamplingStop)(&params);
  started_ = false;
}

void PmSampler::disable() {
  if (object_ == nullptr) return;
  auto params = KPROF_PARAMS(CUpti_PmSampling_Disable_Params, pPmSamplingObject);
  params.pPmSamplingObject = object_;
  KPROF_CUPTI(cuptiPmSamplingDisable)(&params);
  object_ = nullptr;
  started_ = false;
}

}  // namespace kprof::nvidia
