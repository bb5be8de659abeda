// The values that ranges get.
#include <dlfcn.h>
#include <nvperf_host.h>

#include <array>
#include <cmath>
#include <fstream>
#include <iterator>

#include "../../../src/nvidia/counters/combiner_abi.hpp"
#include "client.hpp"
#include "support/corpus.hpp"

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define NVPERF(name, params) OK(reinterpret_cast<decltype(name)*>(dlsym(nvperf, #name))(&params))

namespace client {
namespace {

/// An image whose one range is the sum of the first two of `image`. Empty if the combiner refuses.
std::vector<uint8_t> sum_of_two(const std::vector<uint8_t>& image) {
  void* nvperf = dlopen(SIMULATED_NVPERF, RTLD_NOW);
  auto extract = PARAMS(NVPW_CounterData_ExtractCounterDataPrefix_Params);
  extract.pCounterDataSrc = image.data();
  extract.counterDataSrcSize = image.size();
  NVPERF(NVPW_CounterData_ExtractCounterDataPrefix, extract);
  std::vector<uint8_t> prefix(extract.counterDataPrefixSize);
  extract.pCounterDataPrefix = prefix.data();
  NVPERF(NVPW_CounterData_ExtractCounterDataPrefix, extract);

  NVPW_CounterData_CalculateCounterDataImageCopySize_Params size{
      NVPW_CounterData_CalculateCounterDataImageCopySize_Params_STRUCT_SIZE,
      nullptr,
      prefix.data(),
      prefix.size(),
      1,
      1,
      64,
      image.data(),
      0};
  NVPERF(NVPW_CounterData_CalculateCounterDataImageCopySize, size);
  std::vector<uint8_t> sum(size.copyDataImageCounterSize);
  NVPW_CounterData_InitializeCounterDataImageCopy_Params copy{
      NVPW_CounterData_InitializeCounterDataImageCopy_Params_STRUCT_SIZE,
      nullptr,
      prefix.data(),
      prefix.size(),
      1,
      1,
      64,
      image.data(),
      sum.data()};
  NVPERF(NVPW_CounterData_InitializeCounterDataImageCopy, copy);

  auto create = PARAMS(NVPW_CounterDataCombiner_Create_Params);
  create.pCounterDataDst = sum.data();
  NVPERF(NVPW_CounterDataCombiner_Create, create);
  const char* name = "sum";
  NVPW_CounterDataCombiner_CreateRange_Params range{NVPW_CounterDataCombiner_CreateRange_Params_STRUCT_SIZE,
                                                    nullptr,
                                                    create.pCounterDataCombiner,
                                                    1,
                                                    &name,
                                                    0};
  NVPERF(NVPW_CounterDataCombiner_CreateRange, range);
  const auto add = reinterpret_cast<decltype(NVPW_CounterDataCombiner_SumIntoRange)*>(
      dlsym(nvperf, "NVPW_CounterDataCombiner_SumIntoRange"));
  for (const size_t row : {0U, 1U}) {
    NVPW_CounterDataCombiner_SumIntoRange_Params params{
        NVPW_CounterDataCombiner_SumIntoRange_Params_STRUCT_SIZE,
        nullptr,
        create.pCounterDataCombiner,
        range.rangeIndexDst,
        image.data(),
        row};
    if (add(&params) != NVPA_STATUS_SUCCESS) return {};
  }
  return sum;
}

TEST_CASE("a range counts the warps of its launches, and a metric that it lacks is NaN") {
  in_fresh_process([] {
    const Gpu gpu;
    Profiler profiler(gpu, configs().one_pass);
    OK(profiler.configure());
    gpu.launch(1000);
    profiler.pass("r", [&] {
      gpu.launch(3, gpu.a);
      gpu.launch(4, gpu.b);
    });
    OK(profiler.decode());
    REQUIRE(profiler.value(0, kWarps) == 14);
    REQUIRE(std::isnan(profiler.value(0, kThroughput)));
  });
}

TEST_CASE("work that was not waited for leaks into a range, and a memset adds warps") {
  in_fresh_process([] {
    const Gpu gpu;
    CUdeviceptr buffer = 0;
    OK(cuMemAlloc(&buffer, 64));
    Profiler profiler(gpu, configs().one_pass);
    OK(profiler.configure());
    gpu.launch(3, gpu.a);
    profiler.pass("leaky", [] {});
    profiler.pass("memset", [&] { OK(cuMemsetD8(buffer, 0, 64)); });
    OK(profiler.decode());
    REQUIRE(profiler.value(0, kWarps) == 6);
    REQUIRE(profiler.value(1, kWarps) > 0);
  });
}

TEST_CASE("values are NaN until the last of the real passes, which nesting multiplies") {
  in_fresh_process([] {
    const Gpu gpu;
    Profiler profiler(gpu, configs().many_passes);
    REQUIRE(profiler.config.passes > 1);
    profiler.settings.numNestingLevels = 2;
    OK(profiler.configure());
    for (size_t pass = 1; pass <= 2 * profiler.config.passes; ++pass) {
      REQUIRE(profiler.stopped.isAllPassSubmitted == 0);
      profiler.pass("r", [&] { gpu.launch(5); });
      OK(profiler.decode());
      REQUIRE(std::isnan(profiler.value(0, kWarps)) == (pass < profiler.config.passes));
    }
    REQUIRE(profiler.stopped.isAllPassSubmitted == 1);
  });
}

TEST_CASE("application replay carries the image and the pass from one object to the next") {
  in_fresh_process([] {
    const Gpu gpu;
    std::vector<uint8_t> saved;
    CUpti_RangeProfiler_Stop_Params stopped{};
    for (size_t run = 0; run < configs().many_passes.passes; ++run) {
      Profiler profiler(gpu, configs().many_passes, CUPTI_UserRange, CUPTI_ApplicationReplay);
      if (run > 0) profiler.image = saved;
      profiler.settings.passIndex = stopped.passIndex;
      OK(profiler.configure());
      profiler.pass("r", [&] { gpu.launch(5); });
      OK(profiler.decode());
      OK(profiler.disable());
      saved = profiler.image;
      stopped = profiler.stopped;
    }
    REQUIRE(stopped.isAllPassSubmitted == 1);
    REQUIRE(configs().many_passes.evaluate(saved, 0, kWarps) == 10);
  });
}

TEST_CASE("auto range records at its target depth only, drops the surplus uncounted, and obeys its faults") {
  struct Case {
    uint16_t level;
    bool pushes;
    const char* fault;
    unsigned launches;
    size_t rows;
  };
  for (const Case& c : {Case{0, false, nullptr, 2, 2}, Case{1, false, nullptr, 2, 0},
                        Case{1, true, nullptr, 11, 8}, Case{0, false, "cupti_12", 2, 0},
                        Case{1, true, "cupti_12", 2, 2}, Case{1, true, "no_row_under_push", 2, 0},
                        Case{0, false, "extra_range", 1, 2}, Case{0, false, "missing_range", 1, 0}}) {
    in_fresh_process([&] {
      const Gpu gpu;
      if (c.fault != nullptr) simulator::set_fault(c.fault);
      Profiler profiler(gpu, configs().many_passes, CUPTI_AutoRange, CUPTI_KernelReplay);
      profiler.settings.targetNestingLevel = c.level;
      OK(profiler.configure());
      OK(profiler.start());
      if (c.pushes) OK(profiler.push("r"));
      for (unsigned i = 1; i <= c.launches; ++i) gpu.launch(i);
      if (c.pushes) OK(profiler.pop());
      OK(profiler.stop());
      OK(profiler.decode());
      REQUIRE(profiler.stopped.isAllPassSubmitted == 1);
      REQUIRE(profiler.rows() == c.rows);
      REQUIRE(profiler.dropped == 0);
      if (c.fault == nullptr && c.rows > 1) REQUIRE(profiler.value(1, kWarps) == 4);
    });
  }
}

TEST_CASE("user replay counts the ranges that it drops") {
  in_fresh_process([] {
    Profiler profiler(Gpu(), configs().one_pass, CUPTI_UserRange, CUPTI_UserReplay, 8);
    OK(profiler.configure());
    OK(profiler.start());
    for (int i = 0; i < 11; ++i) {
      OK(profiler.push(("r" + std::to_string(i)).c_str()));
      OK(profiler.pop());
    }
    OK(profiler.stop());
    OK(profiler.decode());
    REQUIRE(profiler.rows() == 8);
    REQUIRE(profiler.dropped == 3);
  });
}

TEST_CASE("an image is as large as a real one") {
  in_fresh_process([] {
    const Profiler profiler(Gpu(), configs().one_pass, CUPTI_UserRange, CUPTI_UserReplay, 256);
    REQUIRE(static_cast<double>(profiler.image.size()) == doctest::Approx(26.5e6).epsilon(0.01));
  });
}

TEST_CASE("the combiner adds counts and weighs rates by time") {
  in_fresh_process([] {
    const Gpu gpu;
    Profiler profiler(gpu, configs().one_pass);
    OK(profiler.configure());
    simulator::script_kernel(8000);  // a range adds 1 us on either side
    simulator::script_kernel(28000);
    profiler.pass("first", [&] { gpu.launch(1); });
    profiler.pass("second", [&] { gpu.launch(9); });
    OK(profiler.decode());
    const std::vector<uint8_t> sum = sum_of_two(profiler.image);
    const Config& config = profiler.config;
    REQUIRE(config.evaluate(sum, 0, kWarps) == 20);
    REQUIRE(config.evaluate(sum, 0, kDuration) == 40000);
    REQUIRE(config.evaluate(sum, 0, kBusy) == doctest::Approx(90));
    REQUIRE(config.evaluate(sum, 0, kReadRate) ==
            doctest::Approx(config.evaluate(sum, 0, kBytesRead) / 40e-6));
    simulator::set_fault("no_combiner");
    REQUIRE(sum_of_two(profiler.image).empty());
  });
}

TEST_CASE("faults make the profiler fail or lose counts") {
  in_fresh_process([] {
    const Gpu gpu;
    auto enable = PARAMS(CUpti_RangeProfiler_Enable_Params);
    for (const auto& [fault, error] : {std::pair{"no_permission", 35}, std::pair{"unsupported_gpu", 27}}) {
      simulator::set_fault(fault);
      REQUIRE(cuptiRangeProfilerEnable(&enable) == error);
      simulator::clear_faults();
    }
    Profiler profiler(gpu, configs().one_pass);
    for (const char* fault : {"counters_busy", "lose_counts"}) simulator::set_fault(fault);
    OK(profiler.configure());
    REQUIRE(profiler.start() == 26);
    simulator::set_fault("counters_busy", false);
    profiler.pass("r", [&] {
      gpu.launch(1);
      gpu.launch(2);
    });
    OK(profiler.decode());
    REQUIRE(profiler.value(0, kWarps) == 4);

    simulator::fault_next_kernel();
    gpu.launch(1);
    REQUIRE(cuCtxSynchronize() == 700);
    REQUIRE(cuStreamSynchronize(gpu.a) == 700);
    REQUIRE(profiler.decode() != CUPTI_SUCCESS);
  });
}

CORPUS_TEST_CASE("real images go to NVIDIA's evaluator and combiner") {
  in_fresh_process([] {
    std::ifstream file(corpus::path("counter-images/ga102_two_kernels.counterdata"), std::ios::binary);
    const std::vector<uint8_t> image{std::istreambuf_iterator<char>(file), {}};
    const Config config({kWarps}, "GA102");
    REQUIRE(config.evaluate(image, 0, "smsp__warps_launched.sum") == 1568);
    REQUIRE(config.evaluate(sum_of_two(image), 0, "smsp__warps_launched.sum") == 3136);
  });
}

CORPUS_TEST_CASE("a launch that is played back gets the recorded values on the recorded GPU") {
  in_fresh_process([] {
    setenv("KPROF_SIM_PLAYBACK", corpus::path("launches/a4500_transposeCoalesced.json").c_str(), 1);
    const Gpu gpu;
    Profiler profiler(gpu, Config({kWarps, kDuration, kBytesRead}, "GA102"), CUPTI_AutoRange,
                      CUPTI_KernelReplay);
    OK(profiler.configure());
    OK(profiler.start());
    gpu.launch(7, nullptr, "_Z18transposeCoalescedPKfPfi");
    OK(profiler.decode());
    REQUIRE(profiler.value(0, kDuration) == 1420832);
    REQUIRE(profiler.value(0, kWarps) == 14);
  });
}

}  // namespace
}  // namespace client
