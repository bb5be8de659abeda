// What a subscriber sees, and what it may do.
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "client.hpp"

namespace client {
namespace {

void ignore_callback(void* /*user*/, CUpti_CallbackDomain /*domain*/, uint32_t /*id*/, const void* /*data*/) {
}

TEST_CASE("a launch callback has the symbol, the arguments and the context") {
  in_fresh_process([] {
    const Gpu gpu;
    int seen = 0;
    on_launch([&](const CUpti_CallbackData& call) {
      const auto& params = *static_cast<const cuLaunchKernel_params*>(call.functionParams);
      REQUIRE(std::string(call.symbolName) == "_Z4scanPi");
      REQUIRE(params.gridDimX == 3);
      REQUIRE(params.hStream == gpu.a);
      REQUIRE(call.context == gpu.context);
      ++seen;
    });
    gpu.launch(3, gpu.a, "_Z4scanPi");
    REQUIRE(seen == 1);
  });
}

TEST_CASE("a per-thread launch has its own callback id and its own default stream") {
  in_fresh_process([] {
    const Gpu gpu;
    CUfunction function = gpu.function("k");
    std::vector<uint32_t> ids;
    subscribe([&](CUpti_CallbackDomain, uint32_t id, const void*) { ids.push_back(id); });
    for (const char* name : {"cuLaunchKernel", "cuLaunchKernel_ptsz"}) {
      const auto launch = reinterpret_cast<decltype(&cuLaunchKernel)>(dlsym(RTLD_DEFAULT, name));
      OK(launch(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
    }
    const std::vector<simulator::Event> launches = simulator::events("launch");
    REQUIRE(ids == std::vector<uint32_t>{307, 307, 442, 442});
    REQUIRE(launches.at(0).stream != launches.at(1).stream);
  });
}

TEST_CASE("clusters need Hopper and must divide the grid") {
  for (const bool hopper : {true, false}) {
    in_fresh_process([&] {
      setenv("KPROF_SIM_DEVICE", hopper ? "h100" : "a100", 1);
      const Gpu gpu;
      CUlaunchAttribute cluster{};
      cluster.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
      cluster.value.clusterDim = {2, 1, 1};
      for (const unsigned blocks : {4U, 5U}) {
        const CUlaunchConfig config{blocks, 1, 1, 32, 1, 1, 0, nullptr, &cluster, 1};
        const CUresult result = cuLaunchKernelEx(&config, gpu.function("k"), nullptr, nullptr);
        REQUIRE((result == CUDA_SUCCESS) == (hopper && blocks == 4));
      }
    });
  }
}

TEST_CASE("a callback may synchronise, but make no other CUDA call") {
  check_rule("inside a CUPTI callback", [](bool misuse) {
    const Gpu gpu;
    CUstreamCaptureStatus status{};
    on_launch([&](const CUpti_CallbackData&) {
      OK(misuse ? cuStreamIsCapturing(gpu.a, &status) : cuCtxSynchronize());
    });
    gpu.launch(1);
  });
}

TEST_CASE("a resource callback may disable the profiler, but neither synchronise nor flush") {
  for (const bool flushes : {false, true}) {
    check_rule("only driver and runtime API callbacks", [&](bool misuse) {
      const Profiler profiler(Gpu(), configs().one_pass);
      subscribe([&](CUpti_CallbackDomain domain, uint32_t id, const void*) {
        if (domain != CUPTI_CB_DOMAIN_RESOURCE || id != CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) return;
        if (misuse) OK(flushes ? int{cuptiActivityFlushAll(0)} : int{cuCtxSynchronize()});
        OK(profiler.disable());
      });
      OK(cuDevicePrimaryCtxReset(0));
      REQUIRE(simulator::events("disable").size() == 1);
    });
  }
}

TEST_CASE("symbolName is garbage outside launches") {
  const Outcome outcome = outcome_of([] {
    const Gpu gpu;
    subscribe([](CUpti_CallbackDomain, uint32_t, const void* data) {
      const char* symbol = static_cast<const CUpti_CallbackData*>(data)->symbolName;
      _exit(symbol != nullptr && reinterpret_cast<uintptr_t>(symbol) < 4096 ? 42 : 1);
    });
    cuCtxSynchronize();
  });
  CHECK(outcome.status == 42);
}

TEST_CASE("once CUPTI is known to be taken it must be left alone") {
  check_rule("another tool holds CUPTI", [](bool misuse) {
    simulator::set_fault("cupti_taken");
    std::array<char, 64> holder{};
    CUpti_SubscriberParams params{CUpti_SubscriberParams_STRUCT_SIZE, "test", holder.data(), holder.size()};
    CUpti_SubscriberHandle handle = nullptr;
    REQUIRE(cuptiSubscribe_v2(&handle, ignore_callback, nullptr, &params) == 39);
    REQUIRE(std::string(holder.data()) == "Nsight Systems");
    const Gpu gpu(misuse);
  });
}

TEST_CASE("a forked child must leave CUPTI alone") {
  check_rule("fork", [](bool misuse) {
    const Gpu gpu;
    if (fork() == 0) {
      if (misuse) cuptiActivityFlushAll(0);
      _exit(cuCtxSynchronize() == CUDA_ERROR_NOT_INITIALIZED ? 0 : 1);
    }
    int status = 0;
    wait(&status);
    _exit(WEXITSTATUS(status));
  });
}

TEST_CASE("cuptiFinalize belongs at an API exit") {
  check_rule("API exit", [](bool misuse) {
    subscribe([&](CUpti_CallbackDomain, uint32_t, const void* data) {
      const auto site = static_cast<const CUpti_CallbackData*>(data)->callbackSite;
      if (site == (misuse ? CUPTI_API_ENTER : CUPTI_API_EXIT)) OK(cuptiFinalize());
    });
    int version = 0;
    OK(cuDriverGetVersion(&version));
  });
}

TEST_CASE("an unloaded function's handle goes to the next kernel") {
  in_fresh_process([] {
    Gpu gpu;
    CUfunction first = gpu.function("first");
    int unloads = 0;
    subscribe([&](CUpti_CallbackDomain domain, uint32_t id, const void*) {
      if (domain == CUPTI_CB_DOMAIN_RESOURCE && id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING) ++unloads;
    });
    OK(cuModuleUnload(gpu.module));
    OK(cuModuleLoadData(&gpu.module, "// PTX"));
    REQUIRE(gpu.function("second") == first);
    REQUIRE(unloads == 1);
  });
}

TEST_CASE("a CUkernel launches like a CUfunction, but has its own queries") {
  in_fresh_process([] {
    const Gpu gpu;
    CUlibrary library = nullptr;
    CUkernel kernel = nullptr;
    OK(cuLibraryLoadData(&library, "// PTX", nullptr, nullptr, 0, nullptr, nullptr, 0));
    OK(cuLibraryGetKernel(&kernel, library, "k"));
    auto* function = reinterpret_cast<CUfunction>(kernel);
    int registers = 0;
    OK(cuLaunchKernel(function, 1, 1, 1, 1024, 1, 1, 0, nullptr, nullptr, nullptr));
    REQUIRE(cuLaunchKernel(function, 1, 1, 1, 1025, 1, 1, 0, nullptr, nullptr, nullptr) ==
            CUDA_ERROR_INVALID_VALUE);
    REQUIRE(cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function) ==
            CUDA_ERROR_INVALID_HANDLE);
    OK(cuKernelGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, kernel, 0));
  });
}

TEST_CASE("each assumption about callbacks is granted until its fault refuses it") {
  for (const bool refused : {false, true}) {
    in_fresh_process([&] {
      const Gpu gpu;
      Profiler profiler(gpu, configs().one_pass);
      OK(profiler.configure());
      OK(profiler.start());
      simulator::set_fault("no_push_in_callback", refused);
      simulator::set_fault("no_attributes_in_callback", refused);
      on_launch([&](const CUpti_CallbackData& call) {
        int registers = 0;
        CUfunction function = static_cast<const cuLaunchKernel_params*>(call.functionParams)->f;
        REQUIRE((cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function) != CUDA_SUCCESS) ==
                refused);
        REQUIRE((profiler.push("r") != CUPTI_SUCCESS) == refused);
      });
      gpu.launch(1);
      REQUIRE(simulator::events("launch").at(0).measured == !refused);
    });
  }
}

TEST_CASE("subscribing fails as the environment's fault says") {
  const auto subscribe_under = [](const char* fault) {
    return outcome_of([&] {
             std::signal(SIGSEGV, SIG_DFL);
             simulator::set_fault(fault);
             CUpti_SubscriberHandle handle = nullptr;
             _exit(cuptiSubscribe(&handle, ignore_callback, nullptr) % 256);
           })
        .status;
  };
  CHECK(subscribe_under("no_permission") == 0);
  CHECK(subscribe_under("old_driver") == 15);
  CHECK(subscribe_under("no_gpu") == 999 % 256);
  CHECK(subscribe_under("crash_in_subscribe") == -SIGSEGV);
  CHECK(subscribe_under("misspelt") == 87);
}

}  // namespace
}  // namespace client
