#include "client.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <iostream>

namespace client {

Outcome outcome_of(const std::function<void()>& body) {
  configs();
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  std::cout.flush();
  const pid_t child = fork();
  if (child == 0) {
    dup2(ends[1], STDERR_FILENO);
    int status = 0;
    try {
      body();
    } catch (...) {
      status = 1;
    }
    std::cout.flush();
    _exit(status);
  }
  close(ends[1]);
  Outcome outcome{};
  std::array<char, 4096> chunk{};
  for (ssize_t got = 0; (got = read(ends[0], chunk.data(), chunk.size())) > 0;) {
    outcome.errors.append(chunk.data(), static_cast<size_t>(got));
  }
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  return outcome;
}

void in_fresh_process(const std::function<void()>& body) {
  const Outcome outcome = outcome_of(body);
  INFO(outcome.errors);
  CHECK(outcome.status == 0);
  CHECK(outcome.errors.empty());
}

void check_rule(const std::string& rule, const std::function<void(bool)>& program) {
  in_fresh_process([&] { program(false); });
  const Outcome outcome = outcome_of([&] { program(true); });
  INFO(outcome.errors);
  CHECK(outcome.status == 86);
  CHECK(outcome.errors.find("kprof simulator: violation: ") == 0);
  CHECK(outcome.errors.find(rule) != std::string::npos);
}

Config::Config(std::vector<const char*> names, const char* chip, CUpti_ProfilerType type)
    : metrics(std::move(names)) {
  auto initialise = PARAMS(CUpti_Profiler_Host_Initialize_Params);
  initialise.profilerType = type;
  initialise.pChipName = chip;
  OK(cuptiProfilerHostInitialize(&initialise));
  host = initialise.pHostObject;

  auto add = PARAMS(CUpti_Profiler_Host_ConfigAddMetrics_Params);
  add.pHostObject = host;
  add.ppMetricNames = metrics.data();
  add.numMetrics = metrics.size();
  OK(cuptiProfilerHostConfigAddMetrics(&add));

  auto size = PARAMS(CUpti_Profiler_Host_GetConfigImageSize_Params);
  size.pHostObject = host;
  OK(cuptiProfilerHostGetConfigImageSize(&size));
  bytes.resize(size.configImageSize);

  auto get = PARAMS(CUpti_Profiler_Host_GetConfigImage_Params);
  auto count = PARAMS(CUpti_Profiler_Host_GetNumOfPasses_Params);
  get.pHostObject = host;
  count.configImageSize = get.configImageSize = bytes.size();
  count.pConfigImage = get.pConfigImage = bytes.data();
  OK(cuptiProfilerHostGetConfigImage(&get));
  OK(cuptiProfilerHostGetNumOfPasses(&count));
  passes = count.numOfPasses;
}

double Config::evaluate(const std::vector<uint8_t>& image, size_t row, const char* metric) const {
  double value = 0;
  CUpti_Profiler_Host_EvaluateToGpuValues_Params params{
      CUpti_Profiler_Host_EvaluateToGpuValues_Params_STRUCT_SIZE,
      nullptr,
      host,
      image.data(),
      image.size(),
      row,
      &metric,
      1,
      &value};
  OK(cuptiProfilerHostEvaluateToGpuValues(&params));
  return value;
}

const Configs& configs() {
  static const Configs built;
  return built;
}

Gpu::Gpu(bool initialise_profiler) {
  OK(cuInit(0));
  OK(cuDevicePrimaryCtxRetain(&context, 0));
  OK(cuCtxSetCurrent(context));
  OK(cuModuleLoadData(&module, "// PTX"));
  OK(cuStreamCreate(&a, CU_STREAM_NON_BLOCKING));
  OK(cuStreamCreate(&b, CU_STREAM_NON_BLOCKING));
  auto params = PARAMS(CUpti_Profiler_Initialize_Params);
  if (initialise_profiler) OK(cuptiProfilerInitialize(&params));
}

CUfunction Gpu::function(const char* name) const {
  CUfunction handle = nullptr;
  OK(cuModuleGetFunction(&handle, module, name));
  return handle;
}

void Gpu::launch(unsigned blocks, CUstream stream, const char* name) const {
  OK(cuLaunchKernel(function(name), blocks, 1, 1, 64, 1, 1, 0, stream, nullptr, nullptr));
}

Profiler::Profiler(const Gpu& gpu, const Config& used, CUpti_ProfilerRange range,
                   CUpti_ProfilerReplayMode replay, size_t rows)
    : config(used), settings(PARAMS(CUpti_RangeProfiler_SetConfig_Params)) {
  auto enable = PARAMS(CUpti_RangeProfiler_Enable_Params);
  enable.ctx = gpu.context;
  OK(cuptiRangeProfilerEnable(&enable));
  object = enable.pRangeProfilerObject;
  OK(size_image(config, rows));
  OK(reset_image());
  settings.pRangeProfilerObject = object;
  settings.range = range;
  settings.replayMode = replay;
  settings.maxRangesPerPass = rows;
  settings.numNestingLevels = settings.minNestingLevel = 1;
  settings.targetNestingLevel = range == CUPTI_UserRange ? 1 : 0;
}

CUptiResult Profiler::size_image(const Config& of, size_t rows) {
  std::vector<const char*> names = of.metrics;
  CUpti_RangeProfiler_GetCounterDataSize_Params params{
      CUpti_RangeProfiler_GetCounterDataSize_Params_STRUCT_SIZE,
      nullptr,
      object,
      names.data(),
      names.size(),
      rows,
      static_cast<uint32_t>(rows),
      0};
  const CUptiResult result = cuptiRangeProfilerGetCounterDataSize(&params);
  if (image.empty()) image.resize(params.counterDataSize);
  return result;
}

CUptiResult Profiler::reset_image() {
  CUpti_RangeProfiler_CounterDataImage_Initialize_Params params{
      CUpti_RangeProfiler_CounterDataImage_Initialize_Params_STRUCT_SIZE, nullptr, object, image.size(),
      image.data()};
  return cuptiRangeProfilerCounterDataImageInitialize(&params);
}

CUptiResult Profiler::configure() {
  settings.pConfig = config.bytes.data();
  settings.configSize = config.bytes.size();
  settings.pCounterDataImage = image.data();
  settings.counterDataImageSize = image.size();
  return cuptiRangeProfilerSetConfig(&settings);
}

CUptiResult Profiler::start() const {
  CUpti_RangeProfiler_Start_Params params{CUpti_RangeProfiler_Start_Params_STRUCT_SIZE, nullptr, object};
  return cuptiRangeProfilerStart(&params);
}

CUptiResult Profiler::stop() {
  stopped = {CUpti_RangeProfiler_Stop_Params_STRUCT_SIZE, nullptr, object, 0, 0, 0};
  return cuptiRangeProfilerStop(&stopped);
}

CUptiResult Profiler::push(const char* name) const {
  CUpti_RangeProfiler_PushRange_Params params{CUpti_RangeProfiler_PushRange_Params_STRUCT_SIZE, nullptr,
                                              object, name};
  return cuptiRangeProfilerPushRange(&params);
}

CUptiResult Profiler::pop() const {
  CUpti_RangeProfiler_PopRange_Params params{CUpti_RangeProfiler_PopRange_Params_STRUCT_SIZE, nullptr,
                                             object};
  return cuptiRangeProfilerPopRange(&params);
}

CUptiResult Profiler::decode() {
  CUpti_RangeProfiler_DecodeData_Params params{CUpti_RangeProfiler_DecodeData_Params_STRUCT_SIZE, nullptr,
                                               object, 0};
  const CUptiResult result = cuptiRangeProfilerDecodeData(&params);
  dropped = params.numOfRangeDropped;
  return result;
}

CUptiResult Profiler::disable() const {
  CUpti_RangeProfiler_Disable_Params params{CUpti_RangeProfiler_Disable_Params_STRUCT_SIZE, nullptr, object};
  return cuptiRangeProfilerDisable(&params);
}

void Profiler::pass(const char* name, const std::function<void()>& work) {
  OK(start());
  OK(push(name));
  work();
  OK(cuCtxSynchronize());
  OK(pop());
  OK(stop());
}

size_t Profiler::rows() const {
  CUpti_RangeProfiler_GetCounterDataInfo_Params params{
      CUpti_RangeProfiler_GetCounterDataInfo_Params_STRUCT_SIZE, nullptr, image.data(), image.size(), 0};
  OK(cuptiRangeProfilerGetCounterDataInfo(&params));
  return params.numTotalRanges;
}

void subscribe(Callback callback) {
  static Callback kept;
  kept = std::move(callback);
  CUpti_SubscriberHandle subscriber = nullptr;
  const auto relay = [](void*, CUpti_CallbackDomain domain, uint32_t id, const void* data) {
    kept(domain, id, data);
  };
  OK(cuptiSubscribe(&subscriber, relay, nullptr));
  OK(cuptiEnableAllDomains(1, subscriber));
}

void on_launch(const std::function<void(const CUpti_CallbackData&)>& action) {
  subscribe([action](CUpti_CallbackDomain domain, uint32_t id, const void* data) {
    if (domain != CUPTI_CB_DOMAIN_DRIVER_API || id != CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel) return;
    const auto& call = *static_cast<const CUpti_CallbackData*>(data);
    if (call.callbackSite == CUPTI_API_ENTER) action(call);
  });
}

}  // namespace client
