#include <thread>

#include "driver.hpp"
#include "scenario.hpp"

using namespace kprof;
using namespace scenario;

namespace {

// Launches 1, 2, 4, 8, 16 and 32 warps, each through another entry point.
void launch_every_way(CUfunction kernel) {
  CUlaunchConfig config{};
  config.gridDimY = config.gridDimZ = config.blockDimY = config.blockDimZ = 1;
  config.blockDimX = 32;
  unsigned blocks = 1;
  for (const std::string suffix : {"", "_ptsz"}) {
    const auto plain = driver_function<decltype(cuLaunchKernel)>(("cuLaunchKernel" + suffix).c_str());
    REQUIRE(plain(kernel, blocks, 1, 1, 32, 1, 1, 0, nullptr, nullptr, nullptr) == CUDA_SUCCESS);
    config.gridDimX = blocks * 2;
    const auto extended = driver_function<decltype(cuLaunchKernelEx)>(("cuLaunchKernelEx" + suffix).c_str());
    REQUIRE(extended(&config, kernel, nullptr, nullptr) == CUDA_SUCCESS);
    const auto cooperative =
        driver_function<decltype(cuLaunchCooperativeKernel)>(("cuLaunchCooperativeKernel" + suffix).c_str());
    REQUIRE(cooperative(kernel, blocks * 4, 1, 1, 32, 1, 1, 0, nullptr, nullptr) == CUDA_SUCCESS);
    blocks *= 8;
  }
}

}  // namespace

TEST_CASE("every launch entry point is seen, in both counting modes") {
  create_context();
  const DriverKernel kernel("every_way");
  for (const Mode mode : {Mode::ranges, Mode::kernels}) {
    Session session(Options().mode(mode));
    {
      KPROF_RANGE("all");
      launch_every_way(kernel.function);
    }
    const Record all = session.report().at("all");
    CHECK(warps(all) == 63);
    CHECK(all.kernels().size() == 6);
  }
}

TEST_CASE("the launch calls from before CUDA 4 are seen too") {
  create_context();
  const DriverKernel kernel("legacy");
  Session session;
  {
    KPROF_RANGE("legacy");
    CUfunction f = kernel.function;
    REQUIRE(driver_function<CUresult(CUfunction, int, int, int)>("cuFuncSetBlockShape")(f, 64, 1, 1) ==
            CUDA_SUCCESS);
    REQUIRE(driver_function<CUresult(CUfunction)>("cuLaunch")(f) == CUDA_SUCCESS);
    REQUIRE(driver_function<CUresult(CUfunction, int, int)>("cuLaunchGrid")(f, 2, 1) == CUDA_SUCCESS);
    REQUIRE(driver_function<CUresult(CUfunction, int, int, CUstream)>("cuLaunchGridAsync")(
                f, 2, 2, nullptr) == CUDA_SUCCESS);
  }
  CHECK(session.report().at("legacy").launches() == 3);
  CHECK(warps(session.report().at("legacy")) == 14);
}

TEST_CASE("a launch that spans GPUs is listed in a range, and is not replayed [sim]") {
  create_context();
  const DriverKernel kernel("spanning");
  CUDA_LAUNCH_PARAMS launch{kernel.function, 3, 1, 1, 32, 1, 1, 0, new_stream(), nullptr};
  const auto launch_on_all = driver_function<CUresult(CUDA_LAUNCH_PARAMS*, unsigned, unsigned)>(
      "cuLaunchCooperativeKernelMultiDevice");
  for (const Mode mode : {Mode::ranges, Mode::kernels}) {
    Session session(Options().mode(mode));
    {
      KPROF_RANGE("all");
      REQUIRE(launch_on_all(&launch, 1, 0) == CUDA_SUCCESS);
    }
    const Report report = session.report();
    CHECK(report.at("all").kernels().at(0).kernel->function == "spanning");
    CHECK(status(report.at("all")) == (mode == Mode::ranges ? "ok" : "unavailable"));
    CHECK(diagnostic(report, "multi_device_launch").empty() == (mode == Mode::ranges));
  }
}

TEST_CASE("a cluster launch has its cluster's size, and on Blackwell no self-check [device=rtx5090]") {
  create_context();
  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {2, 1, 1};
  const cudaLaunchConfig_t config{8, 32, 0, nullptr, &cluster, 1};
  simulator::set_fault("lose_counts");
  for (const Mode mode : {Mode::ranges, Mode::kernels}) {
    Session session(Options().mode(mode));
    {
      KPROF_RANGE("clustered");
      CUDA_OK(cudaLaunchKernelExC(&config, address(Idle::first), nullptr));
    }
    {
      KPROF_RANGE("plain");
      run(Idle::second, 8);
    }
    const Report report = session.report();
    CHECK(status(report.at("clustered")) == "ok");
    CHECK(status(report.at("plain")) == "suspect");
    if (mode == Mode::kernels) CHECK(report.at("first")["launch__cluster_size"] == 2);
  }
}

TEST_CASE("a capture is left alone, and a range around the graph's launch measures the graph") {
  create_context();
  cudaStream_t origin = new_stream();
  cudaStream_t forked = new_stream();
  cudaEvent_t event = nullptr;
  CUDA_OK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  Session session;
  Range outer("outer");
  CUDA_OK(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
  simulator::reset_calls();
  {
    KPROF_RANGE("captured");
    run(Idle::first, 3, origin);
    CUDA_OK(cudaEventRecord(event, origin));
    CUDA_OK(cudaStreamWaitEvent(forked, event));
    run(Idle::second, 40, forked);
    CUDA_OK(cudaEventRecord(event, forked));
    CUDA_OK(cudaStreamWaitEvent(origin, event));
  }
  CHECK(status(session.report().at("captured")) == "unavailable");
  CHECK(simulator::calls("cuptiRangeProfiler*") + simulator::calls("cuCtxSynchronize*") == 0);
  cudaGraphExec_t graph = instantiate(origin);
  {
    KPROF_RANGE("replayed");
    CUDA_OK(cudaGraphLaunch(graph, origin));
  }
  outer.end();

  const Report report = session.report();
  CHECK_CONTAINS(report.at("captured").reason(), "stream capture");
  CHECK(warps(report.at("replayed")) == 43);
  CHECK(warps(report.at("outer")) == 43);
  CHECK(report.at("outer").launches() == 1);
}

TEST_CASE("a range that ends during another thread's capture is unavailable, and its parent is whole") {
  create_context();
  cudaStream_t stream = new_stream();
  Session session;
  Range outer("outer");
  Range inner("inner");
  run(Idle::first, 2);
  const auto elsewhere = [](auto action) { std::thread([&] { create_context(), action(); }).join(); };
  elsewhere([&] { CUDA_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed)); });
  inner.end();
  run(Idle::first, 5, stream);
  instantiate(stream);
  run(Idle::second, 10);
  outer.end();
  CHECK(status(session.report().at("inner")) == "unavailable");
  CHECK(warps(session.report().at("outer")) == 12);
}

TEST_CASE("kernels mode skips graphs and says so, unless the filter asks for them") {
  create_context();
  cudaStream_t stream = new_stream();
  {
    Session session(Options().mode(Mode::kernels));
    CUDA_OK(cudaGraphLaunch(graph_of(3, stream), stream));
    CHECK(session.report().records().empty());
    CHECK_CONTAINS(diagnostic(session.report(), "graphs_skipped"), "timeline");
  }
  Session session(Options().mode(Mode::kernels).filter(KernelFilter().graphs()));
  CUDA_OK(cudaGraphLaunch(graph_of(3, stream), stream));
  CUDA_OK(cudaGraphLaunch(graph_of(300, stream), stream));
  run(Idle::second, 5);
  const Report report = session.report();
  REQUIRE(report.records().size() == 3);
  CHECK(report.records()[0].kind() == Kind::graph);
  CHECK(status(report.records()[0]) == "ok");
  CHECK(warps(report.records()[0]) == 6);
  CHECK(status(report.records()[1]) == "incomplete");
  CHECK_CONTAINS(report.records()[1].reason(), "only its first 256 kernels");
  CHECK(warps(report.at("second")) == 5);
}

TEST_CASE(
    "a failed launch counts once under its own name, whether the runtime or the driver refuses it [sim]") {
  create_context();
  Session session(Options().mode(Mode::kernels));
  CHECK(launch(Idle::first, 1, 2048) == cudaErrorInvalidConfiguration);
  simulator::fail_call("cuLaunchKernel");
  CHECK(launch(Idle::second) != cudaSuccess);
  CHECK(launch(Idle::third, 1, 2048) == cudaErrorInvalidConfiguration);
  const Report report = session.report();
  CHECK(report.records().size() == 3);
  for (const char* name : {"first", "second", "third"}) CHECK(status(report.at(name)) == "launch_failed");
}
