// Assumptions about the Range Profiler that a report does not show, and what its calls cost.
#include <cupti_pmsampling.h>
#include <cupti_profiler_target.h>

#include "lab.hpp"

using namespace gpu;
using namespace lab;
using namespace scenario;

namespace {

Names overview_metrics() { return kprof::MetricSet::overview().plan(nvidia::chip_name(0)).metrics; }

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

// Microseconds for each call of `step`, over 1,000 calls or as many as fit in 20 s. The first is left out,
// since it pays for the set-up.
double microseconds_a_kernel(const std::function<void()>& step) {
  step();
  double total = 0;
  int calls = 0;
  for (; calls < 1000 && total < 20e6; ++calls) total += host_microseconds(step);
  answer(calls, " kernels in ", total / 1e6, " s");
  return total / calls;
}

void sample_with_guards() {
  const nvidia::SamplingPlan plan = sampling_plan();
  auto enable = KPROF_PARAMS(CUpti_PmSampling_Enable_Params, pPmSamplingObject);
  call_guarded(KPROF_CUPTI(cuptiPmSamplingEnable), enable);
  const auto call_on_sampler = [&](const auto& entry, auto params) {
    params.pPmSamplingObject = enable.pPmSamplingObject;
    call_guarded(entry, params);
    return params;
  };

  auto config = KPROF_PARAMS(CUpti_PmSampling_SetConfig_Params, triggerMode);
  config.configSize = plan.config->image().size();
  config.pConfig = plan.config->image().data();
  config.hardwareBufferSize = plan.hardware_buffer_bytes;
  config.samplingInterval = 1'000'000;
  config.triggerMode = CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL;  // which every chip has
  call_on_sampler(KPROF_CUPTI(cuptiPmSamplingSetConfig), config);

  auto size = KPROF_PARAMS(CUpti_PmSampling_GetCounterDataSize_Params, counterDataSize);
  size.pMetricNames = plan.config->metric_pointers();
  size.numMetrics = plan.config->metrics().size();
  size.maxSamples = 1024;
  nvidia::Bytes image(call_on_sampler(KPROF_CUPTI(cuptiPmSamplingGetCounterDataSize), size).counterDataSize);
  auto clear = KPROF_PARAMS(CUpti_PmSampling_CounterDataImage_Initialize_Params, pCounterData);
  clear.counterDataSize = image.size();
  clear.pCounterData = image.data();
  call_on_sampler(KPROF_CUPTI(cuptiPmSamplingCounterDataImageInitialize), clear);

  call_on_sampler(KPROF_CUPTI(cuptiPmSamplingStart),
                  KPROF_PARAMS(CUpti_PmSampling_Start_Params, pPmSamplingObject));
  std::this_thread::sleep_for(5ms);
  call_on_sampler(KPROF_CUPTI(cuptiPmSamplingStop),
                  KPROF_PARAMS(CUpti_PmSampling_Stop_Params, pPmSamplingObject));
  auto decode = KPROF_PARAMS(CUpti_PmSampling_DecodeData_Params, overflow);
  decode.pCounterDataImage = image.data();
  decode.counterDataImageSize = image.size();
  call_on_sampler(KPROF_CUPTI(cuptiPmSamplingDecodeData), decode);
  call_on_sampler(KPROF_CUPTI(cuptiPmSamplingDisable),
                  KPROF_PARAMS(CUpti_PmSampling_Disable_Params, pPmSamplingObject));
}

}  // namespace

// tests/versions tries the calls that need no GPU.
TEST_CASE("CUPTI writes no further than the room behind a parameter struct") {
  open_gpu();
  auto support = KPROF_PARAMS(CUpti_Profiler_DeviceSupported_Params, api);
  support.api = CUPTI_PROFILER_RANGE_PROFILING;
  call_guarded(KPROF_CUPTI(cuptiProfilerDeviceSupported), support);
  auto availability = KPROF_PARAMS(CUpti_Profiler_GetCounterAvailability_Params, pCounterAvailabilityImage);
  availability.ctx = nvidia::current_context();
  call_guarded(KPROF_CUPTI(cuptiProfilerGetCounterAvailability), availability);
  nvidia::Bytes image(availability.counterAvailabilityImageSize);
  availability.pCounterAvailabilityImage = image.data();
  call_guarded(KPROF_CUPTI(cuptiProfilerGetCounterAvailability), availability);
  sample_with_guards();

  Profiler profiler;  // which guards each of its calls
  profiler.run_passes([&] { profiler.range("three", 3); });
  CHECK(profiler.counts() == std::vector<double>{3});
}

TEST_CASE("work outside any Push is not counted, and a part-filled image decodes") {
  open_gpu();
  Profiler profiler;
  const auto outside = [] {
    run(Idle::second, 100);
    CUDA_OK(cudaDeviceSynchronize());
  };
  for (const unsigned warps : {3, 20}) {
    profiler.run_passes([&] {
      outside();
      profiler.range("one", warps);
      outside();
      profiler.range("two", warps + 1);
      outside();
    });
    CHECK(profiler.counts() == std::vector<double>{1.0 * warps, warps + 1.0});
    profiler.clear();
  }
}

TEST_CASE("CUPTI accepts a listener for its fatal errors, and reports none in a healthy run") {
  open_gpu();
  static std::atomic<int> fatal_errors{0};
  listen(CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR, [](const void*) { ++fatal_errors; });
  Profiler profiler({many_passes(), CUPTI_AutoRange, CUPTI_KernelReplay});
  profiler.run_passes([&] { profiler.range("replayed", 3); });
  CHECK(profiler.counts() == std::vector<double>{3});
  CHECK(fatal_errors == 0);
}

TEST_CASE("the cost of Start and Stop" * doctest::test_suite("speed")) {
  open_gpu();
  Config config{overview_metrics()};
  config.capacity = 3;
  Profiler profiler(config);
  const std::vector<std::function<void()>> steps{[&] { profiler.start(); }, [&] { profiler.range("one", 1); },
                                                 [&] { CHECK(profiler.stop()); }, [&] { profiler.decode(); },
                                                 [&] { profiler.clear(); }};
  std::vector<std::vector<double>> times(steps.size());
  for (int round = 0; round < 21; ++round) {
    for (std::size_t i = 0; i < steps.size(); ++i) times[i].push_back(host_microseconds(steps[i]) / 1000);
  }
  figure("Medians in ms: Start ", median(times[0]), ", a pushed launch ", median(times[1]), ", Stop ",
         median(times[2]), ", Decode ", median(times[3]), ", clearing the image ", median(times[4]));
  on_hardware();
}

// The bare loop makes the calls that one launch needs, as in NVIDIA's callback_profiling sample, and has no
// callbacks, names, checks or records.
TEST_CASE("kernels mode takes at most 1.2 times as long as a bare CUPTI loop" *
          doctest::test_suite("speed")) {
  constexpr int blocks = 1024;
  float* out = device_memory(sizeof(float) * blocks * block_threads);
  const auto launch_one = [&] { CUDA_OK(launch_multiply_add(out, blocks, 1000)); };
  launch_one();

  kprof::Session session(kprof::Options().mode(kprof::Mode::kernels));
  const double with_kprof = microseconds_a_kernel(launch_one);
  session.stop();
  const kprof::Report report = without_fallback(session.report());
  for (const kprof::Record& kernel : report.records()) REQUIRE(warps(kernel) == blocks * block_threads / 32);

  nvidia::initialise_profiler();
  Profiler profiler({overview_metrics(), CUPTI_AutoRange, CUPTI_KernelReplay, 1, 1});
  const double bare = microseconds_a_kernel([&] {
    profiler.start();
    profiler.push("launch");
    launch_one();
    profiler.pop();
    profiler.stop();
    REQUIRE(profiler.counts().size() == 1);
    profiler.clear();
  });
  figure("kernels mode: ", with_kprof, " us a kernel, against ", bare,
         " us for a bare CUPTI loop: ", with_kprof / bare, "x (target 1.2x)");
  if (on_hardware()) CHECK(with_kprof <= 1.2 * bare);
}
