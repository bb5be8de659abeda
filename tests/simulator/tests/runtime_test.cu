// A program built by nvcc against NVIDIA's runtime runs on the simulator unchanged.
#include <cuda_profiler_api.h>

#include "client.hpp"

__global__ void scale(float* values, float factor) { values[threadIdx.x] *= factor; }

namespace client {
namespace {

/// Subscribes, and lists the API calls entered whose names hold `part`.
const std::string& watch_calls(const std::string& part) {
  static std::string names;
  subscribe([part](CUpti_CallbackDomain domain, uint32_t, const void* data) {
    if (domain != CUPTI_CB_DOMAIN_DRIVER_API && domain != CUPTI_CB_DOMAIN_RUNTIME_API) return;
    const auto& call = *static_cast<const CUpti_CallbackData*>(data);
    const std::string name = call.functionName;
    if (call.callbackSite == CUPTI_API_ENTER && name.find(part) != std::string::npos) names += name + " ";
  });
  return names;
}

TEST_CASE("cudaProfilerStart reaches the driver only once there is a context") {
  in_fresh_process([] {
    const std::string& seen = watch_calls("Profiler");
    OK(cudaProfilerStart());
    scale<<<1, 1>>>(nullptr, 2);
    OK(cudaProfilerStop());
    REQUIRE(seen == "cudaProfilerStart cudaProfilerStop cuProfilerStop ");
  });
}

TEST_CASE("runtime launches reach the driver under their mangled names") {
  in_fresh_process([] {
    const std::string& seen = watch_calls("cuLaunch");
    scale<<<2, 32>>>(nullptr, 2);
    cudaLaunchConfig_t config{};
    config.gridDim = config.blockDim = dim3(2);
    OK(cudaLaunchKernelEx(&config, scale, nullptr, 2.0F));
    scale<<<1, 2048>>>(nullptr, 2);
    REQUIRE(cudaGetLastError() != cudaSuccess);
    OK(cudaGetLastError());
    REQUIRE(seen == "cuLaunchKernel cuLaunchKernelEx ");
    const std::vector<simulator::Event> launches = simulator::events("launch");
    REQUIRE(launches.size() == 2);
    REQUIRE(launches[0].detail == "_Z5scalePff");
    REQUIRE(simulator::direct_calls("cuLaunch*") == 0);
  });
}

TEST_CASE(
    "cudaSetDevice leaves the other GPU without a context, and a reset keeps the handle but not the id") {
  in_fresh_process([] {
    setenv("KPROF_SIM_DEVICE", "h100,t4", 1);
    std::vector<CUpti_CallbackData> launches;
    on_launch([&](const CUpti_CallbackData& call) { launches.push_back(call); });
    OK(cudaSetDevice(1));
    scale<<<1, 1>>>(nullptr, 2);
    OK(cudaDeviceReset());
    scale<<<1, 1>>>(nullptr, 2);
    REQUIRE(launches.at(0).context == launches.at(1).context);
    REQUIRE(launches[0].contextUid != launches[1].contextUid);
    unsigned flags = 0;
    int active = 1;
    OK(cuDevicePrimaryCtxGetState(0, &flags, &active));
    REQUIRE(active == 0);
    cudaDeviceProp properties{};
    OK(cudaGetDeviceProperties(&properties, 1));
    REQUIRE(std::string(properties.name) == "Simulated T4");
  });
}

TEST_CASE("captured launches, a joined stream's too, run only when the graph does") {
  in_fresh_process([] {
    const Gpu gpu;
    cudaEvent_t fork = nullptr;
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    OK(cudaEventCreate(&fork));
    OK(cudaStreamBeginCapture(gpu.a, cudaStreamCaptureModeGlobal));
    scale<<<1, 32, 0, gpu.a>>>(nullptr, 2);
    OK(cudaEventRecord(fork, gpu.a));
    OK(cudaStreamWaitEvent(gpu.b, fork));
    scale<<<2, 32, 0, gpu.b>>>(nullptr, 2);
    OK(cudaStreamEndCapture(gpu.a, &graph));
    OK(cudaGraphInstantiate(&executable, graph));
    REQUIRE(simulator::events("launch").empty());

    Profiler profiler(gpu, configs().one_pass);
    OK(profiler.configure());
    profiler.pass("r", [&] { OK(cudaGraphLaunch(executable, gpu.a)); });
    OK(profiler.decode());
    REQUIRE(profiler.value(0, kWarps) == 3);
  });
}

TEST_CASE("a program's own wait during a capture spoils the capture, as on hardware") {
  in_fresh_process([] {
    const Gpu gpu;
    cudaGraph_t graph = nullptr;
    OK(cudaStreamBeginCapture(gpu.a, cudaStreamCaptureModeGlobal));
    REQUIRE(cudaDeviceSynchronize() == cudaErrorStreamCaptureUnsupported);
    REQUIRE(cudaStreamEndCapture(gpu.a, &graph) == cudaErrorStreamCaptureInvalidated);
  });
}

}  // namespace
}  // namespace client
