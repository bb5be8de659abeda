#include "base/text/strings.hpp"
#include "lab.hpp"

#define LAB_PARAMS(call, last)                                           \
  auto params = KPROF_PARAMS(CUpti_RangeProfiler_##call##_Params, last); \
  params.pRangeProfilerObject = object_

namespace lab {

Profiler::Profiler(const Config& config) {
  LAB_PARAMS(Enable, pRangeProfilerObject);
  params.ctx = nvidia::current_context();
  call_guarded(KPROF_CUPTI(cuptiRangeProfilerEnable), params);
  object_ = params.pRangeProfilerObject;
  try {
    configure(config);
  } catch (const nvidia::Trouble&) {
    disable();
    throw;
  }
}

Profiler::~Profiler() {
  try {
    while (depth_ > 0) pop();
    if (started_) stop();
  } catch (const nvidia::Trouble& refusal) {
    gpu::answer("winding down: ", refusal.diagnostic().message);
  }
  disable();
}

void Profiler::disable() {
  LAB_PARAMS(Disable, pRangeProfilerObject);
  if (const int result = KPROF_CUPTI(cuptiRangeProfilerDisable).raw(&params))
    gpu::answer("cuptiRangeProfilerDisable returned ", result);
}

void Profiler::configure(const Config& config) {
  const auto& counters =
      configs_.emplace_back(nvidia::chip_name(0), config.metrics, nvidia::CounterApi::range_profiler);
  nvidia::Bytes& image = images_.emplace_back();
  {
    LAB_PARAMS(GetCounterDataSize, counterDataSize);
    params.pMetricNames = counters.metric_pointers();
    params.numMetrics = counters.metrics().size();
    params.maxNumOfRanges = config.capacity;
    params.maxNumRangeTreeNodes = static_cast<std::uint32_t>(config.capacity);
    if (config.range == CUPTI_AutoRange)
      ++params.maxNumRangeTreeNodes;  // for a range pushed around the kernels
    call_guarded(KPROF_CUPTI(cuptiRangeProfilerGetCounterDataSize), params);
    image.resize(params.counterDataSize);
  }
  clear();
  LAB_PARAMS(SetConfig, targetNestingLevel);
  params.configSize = counters.image().size();
  params.pConfig = counters.image().data();
  params.counterDataImageSize = image.size();
  params.pCounterDataImage = image.data();
  params.range = config.range;
  params.replayMode = config.replay;
  params.maxRangesPerPass = config.capacity;
  params.numNestingLevels = params.minNestingLevel = 1;
  params.targetNestingLevel = config.level;
  call_guarded(KPROF_CUPTI(cuptiRangeProfilerSetConfig), params);
}

void Profiler::clear() {
  LAB_PARAMS(CounterDataImage_Initialize, pCounterData);
  params.counterDataSize = images_.back().size();
  params.pCounterData = images_.back().data();
  call_guarded(KPROF_CUPTI(cuptiRangeProfilerCounterDataImageInitialize), params);
}

void Profiler::start() {
  LAB_PARAMS(Start, pRangeProfilerObject);
  call_guarded(KPROF_CUPTI(cuptiRangeProfilerStart), params);
  started_ = true;
}

void Profiler::push(const std::string& name) {
  LAB_PARAMS(PushRange, pRangeName);
  params.pRangeName = names_.emplace_back(name).c_str();
  call_guarded(KPROF_CUPTI(cuptiRangeProfilerPushRange), params);
  ++depth_;
}

void Profiler::pop() {
  LAB_PARAMS(PopRange, pRangeProfilerObject);
  call_guarded(KPROF_CUPTI(cuptiRangeProfilerPopRange), params);
  --depth_;
}

bool Profiler::stop() {
  LAB_PARAMS(Stop, isAllPassSubmitted);
  call_guarded(KPROF_CUPTI(cuptiRangeProfilerStop), params);
  started_ = false;
  return params.isAllPassSubmitted != 0;
}

std::size_t Profiler::decode() {
  LAB_PARAMS(DecodeData, numOfRangeDropped);
  call_guarded(KPROF_CUPTI(cuptiRangeProfilerDecodeData), params);
  return params.numOfRangeDropped;
}

void Profiler::range(const std::string& name, unsigned warps) {
  push(name);
  scenario::run(scenario::Idle::first, warps);
  CUDA_OK(cudaDeviceSynchronize());
  pop();
}

int Profiler::run_passes(const std::function<void()>& work) {
  constexpr int most_passes = 200;
  int passes = 0;
  do {
    start();
    work();
    ++passes;
  } while (!stop() && passes < most_passes);
  return passes;
}

std::vector<double> Profiler::counts() {
  decode();
  std::vector<double> found(nvidia::range_names(image()).size());
  for (std::size_t i = 0; i < found.size(); ++i) found[i] = values_of(config(), image(), i)[0];
  return found;
}

std::string Profiler::result(const std::string& image_name) {
  constexpr std::size_t most_listed = 8;
  const std::size_t dropped = decode();
  save_image(image_name, image());
  const Names names = nvidia::range_names(image());
  std::string text = kprof::text::counted(names.size(), "range");
  if (dropped != 0) text += " and " + std::to_string(dropped) + " dropped";
  for (std::size_t i = 0; i < std::min(names.size(), most_listed); ++i) {
    const std::string name = names[i].size() > 20 ? std::to_string(names[i].size()) + " bytes" : names[i];
    text += ", [" + name + "] " + kprof::text::number(values_of(config(), image(), i)[0]) + " warps";
  }
  return text;
}

}  // namespace lab

#undef LAB_PARAMS
