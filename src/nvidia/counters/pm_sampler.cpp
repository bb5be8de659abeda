#include "nvidia/counters/pm_sampler.hpp"

#include <cupti_pmsampling.h>

#include <algorithm>
#include <utility>

#include "base/text/strings.hpp"
#include "nvidia/call.hpp"
#include "nvidia/tracing/activity.hpp"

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

std::uint64_t most_samples_in(std::uint64_t nanoseconds, std::uint64_t interval, bool by_cycles) {
  return nanoseconds * (by_cycles ? 2 : 1) / interval + 1;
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

  // NVIDIA gives no size for a raw sample. Those that were measured take over half as much as in the image.
  constexpr std::uint32_t trial_samples = 1024;
  const std::size_t sample_bytes = image_bytes(trial_samples) / trial_samples + 1;
  most_capacity_ = static_cast<std::uint32_t>(2 * plan_.hardware_buffer_bytes / sample_bytes + 1);
  plan_.samples_per_decode = std::min(plan_.samples_per_decode, most_capacity_);
  resize_image(plan_.samples_per_decode);
  reset_image();

  drained_at_ = cupti_timestamp();
  auto params = KPROF_PARAMS(CUpti_PmSampling_Start_Params, pPmSamplingObject);
  params.pPmSamplingObject = object_;
  KPROF_CUPTI(cuptiPmSamplingStart)(&params);
  started_ = true;
}

std::size_t PmSampler::image_bytes(std::uint32_t samples) {
  auto size = KPROF_PARAMS(CUpti_PmSampling_GetCounterDataSize_Params, counterDataSize);
  size.pPmSamplingObject = object_;
  size.pMetricNames = plan_.config->metric_pointers();
  size.numMetrics = plan_.config->metrics().size();
  size.maxSamples = samples;
  KPROF_CUPTI(cuptiPmSamplingGetCounterDataSize)(&size);
  return size.counterDataSize;
}

void PmSampler::resize_image(std::uint32_t samples) {
  if (samples == capacity_) return;
  const std::size_t bytes = image_bytes(samples);
  image_ = Bytes();  // the old image goes first, so that the two never take memory at once
  image_.resize(bytes);
  capacity_ = samples;
  image_is_clear_ = false;
}

void PmSampler::make_room() {
  const std::uint64_t now = std::max(cupti_timestamp(), drained_at_);
  const std::uint64_t gathered = most_samples_in(now - drained_at_, plan_.interval, plan_.by_cycles);
  // More samples come in while the image is made ready, so it always has room to spare.
  const std::uint64_t usual = plan_.samples_per_decode;
  const std::uint64_t wanted = gathered <= usual / 2 ? usual : gathered + usual;
  resize_image(static_cast<std::uint32_t>(std::min<std::uint64_t>(wanted, most_capacity_)));
  reset_image();
}

void PmSampler::reset_image() {
  if (image_is_clear_) return;
  auto params = KPROF_PARAMS(CUpti_PmSampling_CounterDataImage_Initialize_Params, pCounterData);
  params.pPmSamplingObject = object_;
  params.counterDataSize = image_.size();
  params.pCounterData = image_.data();
  KPROF_CUPTI(cuptiPmSamplingCounterDataImageInitialize)(&params);
  image_is_clear_ = true;
}

PmSampler::Decoded PmSampler::decode(Samples& samples) {
  reset_image();
  drained_at_ = cupti_timestamp();
  auto params = KPROF_PARAMS(CUpti_PmSampling_DecodeData_Params, overflow);
  params.pPmSamplingObject = object_;
  params.pCounterDataImage = image_.data();
  params.counterDataImageSize = image_.size();
  const auto& decode_data = KPROF_CUPTI(cuptiPmSamplingDecodeData);
  const CUptiResult result = decode_data.raw(&params);
  image_is_clear_ = false;
  // The header promises both signs of an overflow, but other results have been seen with the flag. Nothing
  // says what the image holds then, so it is not read.
  if (params.overflow != 0 || result == CUPTI_ERROR_OUT_OF_MEMORY) return Decoded::overflow;
  decode_data.check(result);

  // The stop reason OTHER comes with good samples too, and means that the buffer is drained.
  const bool filled = params.decodeStopReason == CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL;
  return read_image(samples) && !filled ? Decoded::all : Decoded::some;
}

// Returns false if the image shows signs of having filled, now or earlier.
bool PmSampler::read_image(Samples& samples) {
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
    if (sample.endTimestamp == 0) return false;
    plan_.config->evaluate(image_, index, row.data());
    samples.values.insert(samples.values.end(), row.begin(), row.end());
    samples.spans.push_back(
        {static_cast<std::int64_t>(sample.startTimestamp), static_cast<std::int64_t>(sample.endTimestamp)});
  }
  return info.numCompletedSamples < capacity_;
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
