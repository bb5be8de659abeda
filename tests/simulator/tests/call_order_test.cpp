// Each test breaks one of the Range Profiler's rules, and shows that the same program passes when it does
// not.
#include <unistd.h>

#include <cstdlib>
#include <thread>

#include "client.hpp"

namespace client {
namespace {

/// A rule that needs a configured one-pass profiler.
void check_profiler_rule(const std::string& rule, const std::function<void(Gpu&, Profiler&, bool)>& program) {
  check_rule(rule, [&](bool misuse) {
    Gpu gpu;
    Profiler profiler(gpu, configs().one_pass);
    OK(profiler.configure());
    program(gpu, profiler, misuse);
  });
}

TEST_CASE("the profiler needs cuInit first") {
  check_rule("cuInit", [](bool misuse) {
    if (!misuse) OK(cuInit(0));
    auto params = PARAMS(CUpti_Profiler_Initialize_Params);
    OK(cuptiProfilerInitialize(&params));
  });
}

TEST_CASE("Enable needs cuptiProfilerInitialize first") {
  check_rule("cuptiProfilerInitialize", [](bool misuse) { Profiler(Gpu(!misuse), configs().one_pass); });
}

TEST_CASE("DeInitialize may not be repeated") {
  check_rule("cuptiProfilerDeInitialize", [](bool misuse) {
    const Gpu gpu;
    auto params = PARAMS(CUpti_Profiler_DeInitialize_Params);
    for (int i = 0; i < (misuse ? 2 : 1); ++i) OK(cuptiProfilerDeInitialize(&params));
  });
}

TEST_CASE("structSize must be the header's, without the padding") {
  check_profiler_rule("structSize", [](Gpu&, Profiler& profiler, bool misuse) {
    if (misuse) profiler.settings.structSize = sizeof profiler.settings;
    OK(profiler.configure());
  });
}

TEST_CASE("pPriv must be null") {
  check_profiler_rule("pPriv", [](Gpu& gpu, Profiler& profiler, bool misuse) {
    if (misuse) profiler.settings.pPriv = &gpu;
    OK(profiler.configure());
  });
}

TEST_CASE("Start needs SetConfig") {
  check_rule("SetConfig", [](bool misuse) {
    Profiler profiler(Gpu(), configs().one_pass);
    if (!misuse) OK(profiler.configure());
    OK(profiler.start());
  });
}

TEST_CASE("a started profiler takes no second Start, SetConfig, Decode or Disable") {
  const std::vector<std::function<CUptiResult(Profiler&)>> calls = {&Profiler::start, &Profiler::configure,
                                                                    &Profiler::decode, &Profiler::disable};
  for (const auto& call : calls) {
    check_profiler_rule("cuptiRangeProfiler", [&](Gpu&, Profiler& profiler, bool misuse) {
      OK(profiler.start());
      if (!misuse) OK(profiler.stop());
      OK(call(profiler));
    });
  }
}

TEST_CASE("Push and Stop need Start") {
  check_profiler_rule("not started", [](Gpu&, Profiler& profiler, bool misuse) {
    if (!misuse) OK(profiler.start());
    OK(profiler.push("r"));
  });
  check_profiler_rule("not started", [](Gpu&, Profiler& profiler, bool misuse) {
    if (!misuse) OK(profiler.start());
    OK(profiler.stop());
  });
}

TEST_CASE("pushes and pops must balance") {
  check_profiler_rule("no range is pushed", [](Gpu&, Profiler& profiler, bool misuse) {
    OK(profiler.start());
    if (!misuse) OK(profiler.push("r"));
    OK(profiler.pop());
  });
  check_profiler_rule("still pushed", [](Gpu&, Profiler& profiler, bool misuse) {
    OK(profiler.start());
    OK(profiler.push("r"));
    if (!misuse) OK(profiler.pop());
    OK(profiler.stop());
  });
}

TEST_CASE("Pop needs the range's streams synchronised") {
  check_profiler_rule("synchronise it first", [](Gpu& gpu, Profiler& profiler, bool misuse) {
    OK(profiler.start());
    OK(profiler.push("r"));
    gpu.launch(1, gpu.a);
    OK(cuStreamSynchronize(misuse ? gpu.b : gpu.a));
    OK(profiler.pop());
  });
}

TEST_CASE("a name may be used once until the image is initialised again") {
  check_profiler_rule("in the image already", [](Gpu&, Profiler& profiler, bool misuse) {
    profiler.pass("r", [] {});
    OK(profiler.decode());
    if (!misuse) OK(profiler.reset_image());
    profiler.pass("r", [] {});
    OK(profiler.decode());
  });
}

TEST_CASE("names must be short") {
  check_profiler_rule("64 bytes", [](Gpu&, Profiler& profiler, bool misuse) {
    profiler.pass(std::string(misuse ? 65 : 64, 'x').c_str(), [] {});
  });
}

TEST_CASE("a second SetConfig changes nothing, and the passes wrap round by themselves") {
  in_fresh_process([] {
    Profiler profiler(Gpu(), configs().many_passes);
    OK(profiler.configure());
    profiler.pass("r", [] {});
    OK(profiler.configure());
    size_t passes = 1;
    for (; profiler.stopped.isAllPassSubmitted == 0; ++passes) profiler.pass("r", [] {});
    REQUIRE(passes == profiler.config.passes);
    simulator::set_fault("no_restart");
    REQUIRE(profiler.start() == CUPTI_ERROR_INVALID_OPERATION);
    simulator::clear_faults();
    profiler.pass("r", [] {});
    REQUIRE(profiler.stopped.passIndex == 1);
  });
}

TEST_CASE("CUPTI cannot be called once an exit handler of its own has run") {
  check_rule("an exit handler has already destroyed", [](bool misuse) {
    static Profiler profiler(Gpu(), configs().one_pass);
    const auto disable = [] { _exit(profiler.disable()); };
    OK(profiler.configure());
    profiler.pass("r", [] {});
    if (misuse) OK(std::atexit(disable));
    OK(profiler.decode());
    if (!misuse) OK(std::atexit(disable));
    std::exit(1);
  });
}

TEST_CASE("both images must outlive SetConfig") {
  // Overwriting stands in for freeing, which AddressSanitizer would report first.
  check_profiler_rule("config image has been freed", [](Gpu&, Profiler& profiler, bool misuse) {
    if (misuse) profiler.config.bytes[0] ^= 1U;
    OK(profiler.start());
  });
  check_profiler_rule("counter image was never initialised, or has been freed",
                      [](Gpu&, Profiler& profiler, bool misuse) {
                        if (misuse) profiler.image[0] ^= 1U;
                        OK(profiler.decode());
                      });
}

TEST_CASE("an image is initialised for the latest GetCounterDataSize") {
  check_profiler_rule("GetCounterDataSize", [](Gpu&, Profiler& profiler, bool misuse) {
    OK(profiler.size_image(misuse ? configs().many_passes : configs().one_pass, 8));
    OK(profiler.reset_image());
  });
}

TEST_CASE("a config is for one chip") {
  check_rule("is for GH100, not GA100", [](bool misuse) {
    setenv("KPROF_SIM_DEVICE", misuse ? "a100" : "h100", 1);
    OK(Profiler(Gpu(), configs().one_pass).configure());
  });
}

TEST_CASE("the context must be current on the calling thread") {
  check_profiler_rule("not current", [](Gpu& gpu, Profiler& profiler, bool misuse) {
    CUptiResult result = CUPTI_ERROR_UNKNOWN;
    std::thread([&] {
      if (!misuse) cuCtxPushCurrent(gpu.context);
      result = profiler.start();
    }).join();
    OK(result);
  });
}

TEST_CASE("an object dies with Disable, and with its context even if the handle comes back") {
  check_profiler_rule("not enabled", [](Gpu&, Profiler& profiler, bool misuse) {
    if (misuse) OK(profiler.disable());
    OK(profiler.start());
  });
  check_profiler_rule("has been destroyed", [](Gpu& gpu, Profiler& profiler, bool misuse) {
    if (misuse) OK(cuDevicePrimaryCtxReset(0));
    REQUIRE(Gpu().context == gpu.context);
    OK(profiler.start());
  });
}

TEST_CASE("an open capture allows no profiler call and no synchronisation") {
  for (const bool synchronises : {false, true}) {
    check_profiler_rule("capture is open", [&](Gpu& gpu, Profiler& profiler, bool misuse) {
      CUgraph graph = nullptr;
      OK(cuStreamBeginCapture(gpu.a, CU_STREAM_CAPTURE_MODE_GLOBAL));
      if (!misuse) OK(cuStreamEndCapture(gpu.a, &graph));
      OK(synchronises ? int{cuCtxSynchronize()} : int{profiler.decode()});
    });
  }
}

TEST_CASE("auto range profiles a graph only with kernel replay") {
  check_rule("only with kernel replay", [](bool misuse) {
    const Gpu gpu;
    CUgraph graph = nullptr;
    CUgraphExec executable = nullptr;
    OK(cuStreamBeginCapture(gpu.a, CU_STREAM_CAPTURE_MODE_GLOBAL));
    gpu.launch(1, gpu.a);
    OK(cuStreamEndCapture(gpu.a, &graph));
    OK(cuGraphInstantiateWithFlags(&executable, graph, 0));
    Profiler profiler(gpu, configs().one_pass, CUPTI_AutoRange,
                      misuse ? CUPTI_UserReplay : CUPTI_KernelReplay);
    OK(profiler.configure());
    OK(profiler.start());
    OK(cuGraphLaunch(executable, gpu.a));
  });
}

TEST_CASE("after a call has failed, unwinding in any order is only an error") {
  in_fresh_process([] {
    Profiler profiler(Gpu(), configs().one_pass);
    OK(profiler.configure());
    OK(profiler.start());
    OK(profiler.push("r"));
    simulator::fail_call("cuptiRangeProfilerPopRange");
    REQUIRE(profiler.pop() == CUPTI_ERROR_UNKNOWN);
    REQUIRE(profiler.stop() == CUPTI_ERROR_INVALID_OPERATION);
    OK(profiler.disable());
  });
}

}  // namespace
}  // namespace client
