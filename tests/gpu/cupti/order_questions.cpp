// What the Range Profiler does with call orders that NVIDIA does not describe. A case whose name starts with
// "ask" asserts only its set-up: whatever CUPTI does then is the answer.
#include "base/text/strings.hpp"
#include "lab.hpp"

using namespace gpu;
using namespace lab;
using namespace scenario;

namespace {

Config auto_range(CUpti_ProfilerReplayMode replay, Names metrics = one_pass(), std::uint16_t level = 0) {
  return {std::move(metrics), CUPTI_AutoRange, replay, level};
}

void launch_three_and_five() {
  run(Idle::first, 3);
  run(Idle::first, 5);
  CUDA_OK(cudaDeviceSynchronize());
}

std::string capture_state(cudaStream_t stream) {
  cudaGraph_t graph = nullptr;
  const cudaError_t result = cudaStreamEndCapture(stream, &graph);
  cudaGetLastError();
  return std::string("the capture ends with ") + cudaGetErrorName(result);
}

}  // namespace

TEST_CASE("ask auto range at each level, push and replay") {
  open_gpu();
  for (int choice = 0; choice < 8; ++choice) {
    const auto level = static_cast<std::uint16_t>(choice & 1);
    const bool pushes = (choice & 2) != 0;
    const bool by_user = (choice & 4) != 0;
    const std::string label = "level " + std::to_string(level) + (pushes ? ", Push" : ", no Push") +
                              (by_user ? ", user" : ", kernel");
    observe(label + " replay of 3 and 5 warps", [&] {
      Profiler profiler(auto_range(by_user ? CUPTI_UserReplay : CUPTI_KernelReplay, one_pass(), level));
      profiler.run_passes([&] {
        if (pushes) profiler.push("around");
        launch_three_and_five();
        if (pushes) profiler.pop();
      });
      return profiler.result("auto_range_" + std::to_string(choice));
    });
  }
}

TEST_CASE("ask one name twice in a pass") {
  open_gpu();
  Profiler profiler;
  observe("3 warps, then 5", [&] {
    profiler.run_passes([&] { profiler.range("twice", 3), profiler.range("twice", 5); });
    return profiler.result("same_name");
  });
}

TEST_CASE("ask long names") {
  open_gpu();
  for (const std::size_t length : {64, 65, 256, 1024, 8192}) {
    observe("a name of " + std::to_string(length) + " bytes", [&] {
      Profiler profiler;
      profiler.run_passes([&] { profiler.range(std::string(length, 'n'), 3); });
      return profiler.result("name_" + std::to_string(length));
    });
  }
}

TEST_CASE("ask Push and Pop in a launch's callbacks") {
  open_gpu();
  Profiler profiler;
  int launches = 0;
  in_launches([&](bool entering) {
    if (entering) return profiler.push("launch" + std::to_string(launches++));
    nvidia::synchronise();
    profiler.pop();
  });
  observe("3 warps, then 5", [&] {
    profiler.run_passes(launch_three_and_five);
    return profiler.result("push_in_callback");
  });
}

TEST_CASE("ask activity records while the Range Profiler runs") {
  open_gpu();
  Trace trace;
  const auto traced = [&] {
    const auto kernels = trace.take_kernels();
    std::string text = kprof::text::counted(kernels.size(), "record");
    for (const auto& kernel : kernels)
      text += ", " + std::to_string(kernel.span.end - kernel.span.start) + " ns";
    return text;
  };
  const auto profiled = [&](const Config& config) {
    Profiler profiler(config);
    profiler.run_passes([&] {
      profiler.push("spin");
      CUDA_OK(launch_spin(1ms));
      CUDA_OK(cudaDeviceSynchronize());
      profiler.pop();
    });
    const std::string counted = profiler.result("traced_" + std::to_string(config.range));
    return traced() + "; " + counted;
  };
  observe("a kernel of 1 ms in a user range", [&] { return profiled({}); });
  observe("under kernel replay", [&] { return profiled(auto_range(CUPTI_KernelReplay, many_passes(), 1)); });
  CUDA_OK(launch_spin(1ms));
  observe("after Disable", traced);
}

// kprof never does this: on one machine the call succeeded and changed nothing. Each half has a profiler of
// its own, and the number of passes or of ranges shows which config was in force.
TEST_CASE("ask a second SetConfig") {
  open_gpu();
  const auto reconfigured = [](const Config& config, const std::string& image_name) {
    Profiler profiler;
    profiler.run_passes([&] { profiler.range("first", 1); });
    profiler.decode();
    profiler.configure(config);
    const int passes = profiler.run_passes([&] {
      profiler.push("second");
      launch_three_and_five();
      profiler.pop();
    });
    return kprof::text::counted(passes, "pass", "passes") + ", " + profiler.result(image_name);
  };
  observe("from one pass to several", [&] { return reconfigured({many_passes()}, "second_metrics"); });
  observe("from user range to auto range, with 3 and 5 warps",
          [&] { return reconfigured(auto_range(CUPTI_KernelReplay, one_pass(), 1), "second_mode"); });
}

TEST_CASE("ask Start after the last pass") {
  open_gpu();
  Profiler profiler({many_passes()});
  const int passes = profiler.run_passes([&] { profiler.range("first", 3); });
  profiler.decode();
  observe("after " + std::to_string(passes) + " passes of 3 warps and no clearing, a range of 5", [&] {
    const int more = profiler.run_passes([&] { profiler.range("second", 5); });
    return std::to_string(more) + " more passes, " + profiler.result("after_last_pass");
  });
}

TEST_CASE("ask many passes without Decode") {
  open_gpu();
  observe("40 single passes, of 1 to 40 warps", [] {
    Profiler profiler;
    for (unsigned i = 1; i <= 40; ++i) profiler.run_passes([&] { profiler.range(std::to_string(i), i); });
    return profiler.result("forty_passes");
  });
  Names metrics = one_pass();
  for (const auto& metric : kprof::MetricSet::full().plan(nvidia::chip_name(0)).metrics) {
    if (std::count(metrics.begin(), metrics.end(), metric) == 0) metrics.push_back(metric);
  }
  observe("the full set, 3 warps", [&] {
    Profiler profiler({metrics});
    const int passes = profiler.run_passes([&] { profiler.range("full", 3); });
    return std::to_string(passes) + " passes, " + profiler.result("full_set");
  });
}

TEST_CASE("ask which calls wait for the GPU") {
  open_gpu();
  Profiler profiler;
  const auto behind_a_kernel = [](const std::string& call, const std::function<void()>& action) {
    CUDA_OK(launch_spin(100ms));
    observe(call + " behind a kernel of 100 ms",
            [&] { return "takes " + kprof::text::fixed(host_microseconds(action) / 1000, 2) + " ms"; });
    CUDA_OK(cudaDeviceSynchronize());
  };
  behind_a_kernel("Start", [&] { profiler.start(); });
  behind_a_kernel("Push", [&] { profiler.push("waits"); });
  behind_a_kernel("Pop", [&] { profiler.pop(); });
  behind_a_kernel("Stop", [&] { profiler.stop(); });
  behind_a_kernel("Decode", [&] { profiler.decode(); });
  on_hardware();
}

TEST_CASE("ask Pop while a non-blocking stream runs") {
  open_gpu();
  cudaStream_t stream = new_stream();
  Profiler profiler;
  observe("1 warp for 50 ms and 7 behind it, all launched in [early]", [&] {
    profiler.run_passes([&] {
      profiler.push("early");
      CUDA_OK(launch_spin(50ms, stream));
      run(Idle::first, 7, stream);
      profiler.pop();
      profiler.push("late");
      CUDA_OK(cudaDeviceSynchronize());
      profiler.pop();
    });
    return profiler.result("pop_while_running");
  });
}

TEST_CASE("ask each call during a capture") {
  open_gpu();
  cudaStream_t stream = new_stream();
  Profiler profiler;
  const auto captured = [&](const std::string& call, const std::function<void()>& action) {
    CUDA_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    run(Idle::first, 3, stream);
    observe(call, [&] { return action(), "succeeds"; });
    answer("after ", call, " ", capture_state(stream));
  };
  captured("Start", [&] { profiler.start(); });
  captured("Push", [&] { profiler.push("captured"); });
  captured("Pop", [&] { profiler.pop(); });
  captured("Stop", [&] { profiler.stop(); });
  captured("Decode", [&] { profiler.decode(); });
}

TEST_CASE("ask whether a graph runs in auto range") {
  open_gpu();
  cudaStream_t stream = new_stream();
  for (const auto replay : {CUPTI_KernelReplay, CUPTI_UserReplay}) {
    const std::string name = replay == CUPTI_KernelReplay ? "kernel" : "user";
    int* counter = zeroed_ints(1);
    cudaGraphExec_t graph = counting_graph(stream, counter, 3);
    observe("3 kernels under " + name + " replay", [&] {
      Profiler profiler(auto_range(replay, one_pass(), 1));
      cudaError_t result = cudaSuccess;
      profiler.run_passes([&] {
        profiler.push("graph");
        result = cudaGraphLaunch(graph, stream);
        CUDA_OK(cudaDeviceSynchronize());
        profiler.pop();
      });
      const std::string rows = profiler.result("graph_" + name + "_replay");
      return cudaGetErrorName(result) + (", " + std::to_string(read_int(counter))) + " ran, " + rows;
    });
  }
}
