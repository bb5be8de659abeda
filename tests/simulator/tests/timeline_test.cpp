// Activity records and PM samples.
#include <algorithm>
#include <map>
#include <thread>

#include "client.hpp"
#include "support/corpus.hpp"

namespace client {
namespace {

std::vector<CUpti_ActivityKernel9> traced;

void start_tracing() {
  const auto request = [](uint8_t** buffer, size_t* size, size_t* most) {
    *size = 4096;
    *most = 0;
    *buffer = static_cast<uint8_t*>(std::malloc(*size));
  };
  const auto complete = [](CUcontext, uint32_t, uint8_t* buffer, size_t, size_t used) {
    for (CUpti_Activity* record = nullptr;
         cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;) {
      traced.push_back(*reinterpret_cast<CUpti_ActivityKernel9*>(record));
    }
    std::free(buffer);
  };
  OK(cuptiActivityRegisterCallbacks(request, complete));
  OK(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
}

void finish_tracing() {
  OK(cuCtxSynchronize());
  OK(cuptiActivityFlushAll(0));
  std::sort(traced.begin(), traced.end(), [](const auto& a, const auto& b) { return a.gridId < b.gridId; });
}

struct Sampling {
  explicit Sampling(const Config& used = configs().sampled, uint32_t room = 4096) : config(used) {
    auto enable = PARAMS(CUpti_PmSampling_Enable_Params);
    OK(cuptiPmSamplingEnable(&enable));
    object = enable.pPmSamplingObject;
    CUpti_PmSampling_GetCounterDataSize_Params size{CUpti_PmSampling_GetCounterDataSize_Params_STRUCT_SIZE,
                                                    nullptr,
                                                    object,
                                                    config.metrics.data(),
                                                    config.metrics.size(),
                                                    room,
                                                    0};
    OK(cuptiPmSamplingGetCounterDataSize(&size));
    image.resize(size.counterDataSize);
    clear();
  }

  void clear() {
    CUpti_PmSampling_CounterDataImage_Initialize_Params initialise{
        CUpti_PmSampling_CounterDataImage_Initialize_Params_STRUCT_SIZE, nullptr, object, image.size(),
        image.data()};
    OK(cuptiPmSamplingCounterDataImageInitialize(&initialise));
  }

  CUptiResult configure() {
    CUpti_PmSampling_SetConfig_Params params{CUpti_PmSampling_SetConfig_Params_STRUCT_SIZE,
                                             nullptr,
                                             object,
                                             config.bytes.size(),
                                             config.bytes.data(),
                                             1U << 20U,
                                             kIntervalNs,
                                             CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL,
                                             {}};
    return cuptiPmSamplingSetConfig(&params);
  }

  CUptiResult start() const {
    CUpti_PmSampling_Start_Params params{CUpti_PmSampling_Start_Params_STRUCT_SIZE, nullptr, object};
    return cuptiPmSamplingStart(&params);
  }

  CUptiResult decode() {
    CUpti_PmSampling_DecodeData_Params params{
        CUpti_PmSampling_DecodeData_Params_STRUCT_SIZE, nullptr, object, image.data(), image.size(), {}, 0};
    const CUptiResult result = cuptiPmSamplingDecodeData(&params);
    stop_reason = params.decodeStopReason;
    return result;
  }

  size_t samples() const {
    CUpti_PmSampling_GetCounterDataInfo_Params params{
        CUpti_PmSampling_GetCounterDataInfo_Params_STRUCT_SIZE, nullptr, image.data(), image.size(), 0, 0, 0};
    OK(cuptiPmSamplingGetCounterDataInfo(&params));
    return params.numCompletedSamples;
  }

  uint64_t start_of(size_t sample) const {
    CUpti_PmSampling_CounterData_GetSampleInfo_Params params{
        CUpti_PmSampling_CounterData_GetSampleInfo_Params_STRUCT_SIZE,
        nullptr,
        object,
        image.data(),
        image.size(),
        sample,
        0,
        0};
    OK(cuptiPmSamplingCounterDataGetSampleInfo(&params));
    return params.startTimestamp;
  }

  static constexpr uint64_t kIntervalNs = 100'000'000;
  Config config;
  CUpti_PmSampling_Object* object = nullptr;
  std::vector<uint8_t> image;
  CUpti_PmSampling_DecodeStopReason stop_reason{};
};

TEST_CASE("every launch is traced, under its callback's correlation id, through CUPTI's own thread too") {
  in_fresh_process([] {
    const Gpu gpu;
    std::vector<uint32_t> ids;
    on_launch([&](const CUpti_CallbackData& call) { ids.push_back(call.correlationId); });
    start_tracing();
    for (int i = 0; i < 10000; ++i) gpu.launch(1, gpu.a);
    finish_tracing();
    REQUIRE(traced.size() == ids.size());
    for (size_t i = 1; i < ids.size(); ++i) {
      REQUIRE((traced[i].correlationId == ids[i] && traced[i].start >= traced[i - 1].end));
    }
  });
}

TEST_CASE("a kernel that nobody waited for is flushed only by force, and then has no times") {
  in_fresh_process([] {
    const Gpu gpu;
    start_tracing();
    gpu.launch(1);
    OK(cuptiActivityFlushAll(0));
    REQUIRE(traced.empty());
    OK(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
    REQUIRE(uint64_t{traced.at(0).end} == 0);
  });
}

TEST_CASE("kernels go untraced beside the Range Profiler, and under the tracing faults") {
  in_fresh_process([] {
    const Gpu gpu;
    simulator::set_fault("no_tracing_in_callback");
    on_launch([](const CUpti_CallbackData&) { start_tracing(); });
    gpu.launch(1);
    const Profiler profiler(gpu, configs().one_pass);
    gpu.launch(2);
    OK(profiler.disable());
    simulator::set_fault("drop_activity");
    gpu.launch(3);
    gpu.launch(4);
    finish_tracing();
    size_t dropped = 0;
    OK(cuptiActivityGetNumDroppedRecords(nullptr, 0, &dropped));
    REQUIRE(dropped == 1);
    REQUIRE(traced.size() == 1);
    REQUIRE(int{traced[0].gridX} == 4);
  });
}

CORPUS_TEST_CASE("the recorded timeline plays back with its streams and span") {
  in_fresh_process([] {
    setenv("KPROF_SIM_PLAYBACK", corpus::path("a100_training_timeline.json").c_str(), 1);
    const Gpu gpu;
    start_tracing();
    std::map<uint32_t, CUstream> streams;
    for (const simulator::RecordedLaunch& launch : simulator::recorded_launches()) {
      if (streams.count(launch.stream) == 0) OK(cuStreamCreate(&streams[launch.stream], 0));
      gpu.launch(1, streams[launch.stream], launch.name.c_str());
    }
    finish_tracing();
    uint64_t end = 0;
    for (const auto& kernel : traced) end = std::max(end, uint64_t{kernel.end});
    REQUIRE(traced.size() == 6080);
    REQUIRE(streams.size() == 5);
    REQUIRE(end - traced[0].start == 1'227'177'000);
  });
}

TEST_CASE("the samples after the junk one add up to the work") {
  in_fresh_process([] {
    const Gpu gpu;
    Sampling sampling;
    OK(sampling.configure());
    OK(sampling.start());
    simulator::script_kernel(5 * Sampling::kIntervalNs / 2);
    gpu.launch(100);
    simulator::idle(Sampling::kIntervalNs);
    OK(sampling.decode());
    double bytes = 0;
    for (size_t i = 1; i < sampling.samples(); ++i)
      bytes += sampling.config.evaluate(sampling.image, i, kBytesRead);
    REQUIRE(sampling.start_of(0) == 0);
    REQUIRE(bytes == doctest::Approx(100 * 64 * 16));
  });
}

TEST_CASE("scripted samples and kernels share one zero") {
  in_fresh_process([] {
    const Gpu gpu;
    simulator::script_sample(500, 1000, {{"tensor", 1}, {"dram", 7}});
    simulator::script_kernel_at(200, 800);
    Sampling sampling;
    OK(sampling.configure());
    OK(sampling.start());
    start_tracing();
    gpu.launch(1);
    finish_tracing();
    OK(sampling.decode());
    REQUIRE(sampling.samples() == 2);
    REQUIRE(sampling.start_of(1) - traced.at(0).start == 300);
    REQUIRE(sampling.config.evaluate(sampling.image, 1, kBytesRead) == 7);
  });
}

TEST_CASE("a sampler that is not drained overflows, and shuts out the Range Profiler") {
  in_fresh_process([] {
    const Gpu gpu;
    Sampling sampling;
    OK(sampling.configure());
    OK(sampling.start());
    OK(sampling.decode());
    simulator::idle(100 * Sampling::kIntervalNs);  // its 1 MiB holds 97
    REQUIRE(sampling.decode() == CUPTI_ERROR_OUT_OF_MEMORY);
    auto enable = PARAMS(CUpti_RangeProfiler_Enable_Params);
    REQUIRE(cuptiRangeProfilerEnable(&enable) == CUPTI_ERROR_HARDWARE_BUSY);
  });
}

TEST_CASE("samples that do not fit the image are gone, and later ones have no times") {
  in_fresh_process([] {
    const Gpu gpu;
    Sampling sampling(configs().sampled, 30);
    OK(sampling.configure());
    OK(sampling.start());
    simulator::idle(60 * Sampling::kIntervalNs);
    OK(sampling.decode());
    REQUIRE(sampling.stop_reason == CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL);
    REQUIRE(sampling.start_of(29) != 0);
    sampling.clear();
    simulator::idle(Sampling::kIntervalNs);
    OK(sampling.decode());
    REQUIRE(sampling.stop_reason == CUPTI_PM_SAMPLING_DECODE_STOP_REASON_OTHER);
    REQUIRE(sampling.samples() < 30);
    REQUIRE(sampling.start_of(0) == 0);
  });
}

TEST_CASE("a sampler belongs to the thread that enabled it") {
  check_rule("another thread", [](bool misuse) {
    const Gpu gpu;
    Sampling sampling;
    OK(sampling.configure());
    if (misuse) std::thread([&] { OK(sampling.start()); }).join();
    if (!misuse) OK(sampling.start());
  });
}

TEST_CASE("GA100 cannot sample by time") {
  in_fresh_process([] {
    setenv("KPROF_SIM_DEVICE", "a100", 1);
    const Gpu gpu;
    Sampling sampling(Config({kBytesRead}, "GA100", CUPTI_PROFILER_TYPE_PM_SAMPLING));
    REQUIRE(sampling.configure() == CUPTI_ERROR_NOT_SUPPORTED);
  });
}

TEST_CASE("the sampler's faults refuse a start in a callback and force an overflow") {
  in_fresh_process([] {
    const Gpu gpu;
    Sampling sampling;
    OK(sampling.configure());
    simulator::set_fault("no_sampler_in_callback");
    simulator::set_fault("pm_overflow");
    on_launch([&](const CUpti_CallbackData&) { REQUIRE(sampling.start() == CUPTI_ERROR_INVALID_OPERATION); });
    gpu.launch(1);
    OK(sampling.start());
    REQUIRE(sampling.decode() == CUPTI_ERROR_OUT_OF_MEMORY);
  });
}

TEST_CASE("a sampler is configured once, and keeps pointing at its config") {
  check_rule("in place", [](bool misuse) {
    const Gpu gpu;
    Sampling sampling;
    for (int i = 0; i < (misuse ? 2 : 1); ++i) OK(sampling.configure());
  });
  check_rule("config image has been freed", [](bool misuse) {
    const Gpu gpu;
    Sampling sampling;
    OK(sampling.configure());
    if (misuse) sampling.config.bytes[0] ^= 1U;
    OK(sampling.start());
  });
}

}  // namespace
}  // namespace client
