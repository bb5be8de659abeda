// How CUPTI shares the GPU, and what it tells of contexts.
#include <cuda_profiler_api.h>
#include <cupti_runtime_cbid.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "base/text/strings.hpp"
#include "driver.hpp"
#include "lab.hpp"

using namespace gpu;
using namespace lab;
using namespace scenario;

namespace {

std::string count_three_warps() {
  Profiler profiler;
  profiler.run_passes([&] { profiler.range("three", 3); });
  profiler.decode();
  return "works, with " + kprof::text::number(values_of(profiler.config(), profiler.image(), 0)[0]) +
         " of 3 warps";
}

void try_to_take_counters(const std::string& situation) {
  observe(situation + ", availability",
          [] { return nvidia::counter_availability(nvidia::current_context()), "works"; });
  observe(situation + ", the Range Profiler", count_three_warps);
  observe(situation + ", PM sampling", [] { return nvidia::PmSampler(sampling_plan()).stop(), "works"; });
}

bool is_running(std::string_view program) {
  for (const auto& process : std::filesystem::directory_iterator("/proc")) {
    std::string name;
    std::ifstream(process.path() / "comm") >> name;
    if (kprof::text::starts_with(name, program)) return true;
  }
  return false;
}

}  // namespace

TEST_CASE("ask an unprivileged user") {
  if (!give_up_root() || cudaFree(nullptr) != cudaSuccess) return not_run("no other user can use the GPU");
  open_gpu();
  try_to_take_counters("as user " + std::to_string(geteuid()));
}

TEST_CASE("ask beside another process that holds the counters") {
  if (simulator::present()) return not_run("simulated processes do not share a GPU");
  std::array<int, 2> ready{};
  std::array<int, 2> done{};
  REQUIRE(pipe(ready.data()) + pipe(done.data()) == 0);
  char byte = 0;
  const pid_t holder = fork();
  REQUIRE(holder >= 0);
  if (holder == 0) {
    close(done[1]);
    observe("the holder", [&] {
      open_gpu();
      Profiler profiler;
      profiler.start();
      return write(ready[1], &byte, 1) == 1 && read(done[0], &byte, 1) == 0 ? "held them throughout"
                                                                            : "lost touch";
    });
    _exit(0);
  }
  close(ready[1]);
  REQUIRE(read(ready[0], &byte, 1) == 1);
  open_gpu();
  try_to_take_counters("beside it");
  close(done[1]);
  waitpid(holder, nullptr, 0);
}

// Starting either would change how the GPU is shared, so they are only met where they already run.
TEST_CASE("ask beside DCGM") {
  if (!is_running("nv-hostengine") && !is_running("dcgm-exporter")) return not_run("DCGM is not running");
  open_gpu();
  try_to_take_counters("beside DCGM");
}

TEST_CASE("ask under MPS") {
  if (!is_running("nvidia-cuda-mps")) return not_run("MPS is not running");
  open_gpu();
  try_to_take_counters("under MPS");
}

TEST_CASE("ask a second context") {
  open_gpu();
  const Profiler first;
  CUcontext primary = nvidia::current_context();
  new_context();
  observe("with the first context's profiler enabled", count_three_warps);
  DRIVER_OK(cuCtxSetCurrent, primary);
}

TEST_CASE("ask PM sampling and the Range Profiler together") {
  open_gpu();
  {
    const nvidia::PmSampler sampler(sampling_plan());
    observe("the Range Profiler while sampling", count_three_warps);
  }
  const Profiler profiler;
  observe("sampling with a Range Profiler enabled",
          [] { return nvidia::PmSampler(sampling_plan()).stop(), "works"; });
}

TEST_CASE("ask what maxRangesPerPass costs") {
  open_gpu();
  const Names overview = kprof::MetricSet::overview().plan(nvidia::chip_name(0)).metrics;
  for (const std::size_t capacity : {1, 64, 256, 1024, 2048, 4096}) {
    observe(std::to_string(capacity) + " ranges of overview", [&] {
      const double before = free_mebibytes();
      Config config{overview};
      config.capacity = capacity;
      Profiler profiler(config);
      profiler.run_passes([&] { profiler.range("one", 1); });
      return kprof::text::fixed(before - free_mebibytes(), 0) + " MiB on the device, an image of " +
             std::to_string(profiler.image().size() >> 10) + " KiB";
    });
  }
}

TEST_CASE("ask which callbacks cudaProfilerStart gives") {
  std::string heard;
  const auto note = [&](CUpti_CallbackDomain domain, CUpti_CallbackId id) {
    listen(domain, id, [&heard, id](const void* data) {
      const auto& call = *static_cast<const CUpti_CallbackData*>(data);
      heard += " " + std::to_string(id) + (call.callbackSite == CUPTI_API_ENTER ? " enter" : " exit") +
               (call.context != nullptr ? "," : " (no context),");
    });
  };
  note(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaProfilerStart_v4000);
  note(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaProfilerStop_v4000);
  note(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuProfilerStart);
  note(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuProfilerStop);
  const auto call = [&](const char* label, cudaError_t (*function)()) {
    const cudaError_t result = function();
    answer(label, ":", std::exchange(heard, {}), " then ", cudaGetErrorName(result));
  };
  call("Start as the first CUDA call", cudaProfilerStart);
  create_context();
  call("Stop with a context", cudaProfilerStop);
  call("Start with a context", cudaProfilerStart);
}

TEST_CASE("ask when a context's end is announced") {
  static const char* moment = "cudaDeviceReset";
  listen(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
         [](const void*) { answer("the destroy callback comes in ", moment); });
  create_context();
  CUDA_OK(cudaDeviceReset());
  create_context();
  moment = "exit";
  answer("the program exits with a context; if no line follows, that gave no callback");
}
