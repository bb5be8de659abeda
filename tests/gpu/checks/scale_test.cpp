// Work that is long, plentiful or large. These cases take seconds each, so they run late.
#include <unistd.h>

#include <fstream>
#include <limits>

#include "gpu.hpp"

using namespace kprof;
using namespace scenario;
using namespace gpu;

namespace {

// The shortest of several runs, since everything else on the machine only adds time.
double microseconds_by_events(const std::function<void()>& work) {
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  CUDA_OK(cudaEventCreate(&start));
  CUDA_OK(cudaEventCreate(&end));
  float shortest = std::numeric_limits<float>::max();
  for (int repeat = 0; repeat < 10; ++repeat) {
    CUDA_OK(cudaEventRecord(start));
    work();
    CUDA_OK(cudaEventRecord(end));
    CUDA_OK(cudaEventSynchronize(end));
    float milliseconds = 0;
    CUDA_OK(cudaEventElapsedTime(&milliseconds, start, end));
    shortest = std::min(shortest, milliseconds);
  }
  return 1000.0 * shortest;
}

// What the host has free, or a container's limit if that is lower.
double spare_host_mebibytes() {
  double bytes = static_cast<double>(sysconf(_SC_AVPHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  for (const char* file : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    double limit = 0;
    if (std::ifstream(file) >> limit) bytes = std::min(bytes, limit);
  }
  return bytes / (1 << 20);
}

void fill_device_memory() {
  void* memory = nullptr;
  for (std::size_t bytes = 1 << 30; bytes >= 1 << 20; bytes /= 4) {
    while (cudaMalloc(&memory, bytes) == cudaSuccess) {
    }
  }
  cudaGetLastError();
}

}  // namespace

// A busy SM passes 2^32 cycles and instructions within seconds. The work is many short kernels, because the
// driver ends a long one on a GPU with a display.
TEST_CASE("a range of ten seconds loses no count" * doctest::test_suite("speed")) {
  const int blocks = 8 * device_attribute(cudaDevAttrMultiProcessorCount);
  float* out = device_memory(sizeof(float) * blocks * block_threads);
  const auto launch_one = [&] { CUDA_OK(launch_multiply_add(out, blocks, 1 << 18)); };
  const double microseconds = microseconds_by_events(launch_one);
  const int launches = simulator::present() ? 10 : static_cast<int>(10e6 / microseconds) + 1;

  Session session;
  const auto range_of = [&](int count) {
    Range range("busy");
    for (int i = 0; i < count; ++i) launch_one();
    range.end();
    return without_fallback(session.take_report()).at("busy");
  };
  const Record one = range_of(1);
  const Record all = range_of(launches);
  const double share = all["instructions"] / (launches * one["instructions"]);
  answer(all["elapsed"] / 1e9, " s, ", share, " of the instructions, SM activity ", all["sm_activity"], "%");
  CHECK(warps(all) == launches * warps(one));
  CHECK(share == doctest::Approx(1).scale(0).epsilon(0.01));
  if (!on_hardware()) return;
  CHECK(all["elapsed"] > 7e9);
  CHECK(all["sm_activity"] > 80);
  CHECK(all["sm_activity"] < 101);
}

// Tracing instruments each block, so NVIDIA warns that it slows such a kernel.
TEST_CASE("a kernel of many short blocks takes the same time by measure, kernels mode and events" *
          doctest::test_suite("speed")) {
  const auto work = [] { run(Idle::first, 1 << 21); };
  const double by_events = microseconds_by_events(work);
  const auto by_measure = [&] {
    Session session;
    const Measurement measured = session.measure("short", work, MeasureOptions().cache(Cache::warm));
    without_fallback(session.report());
    return measured.stats("kernel_time").min / 1000;
  }();

  Session session(Options().mode(Mode::kernels));
  for (int repeat = 0; repeat < 5; ++repeat) work();
  double by_kernels_mode = std::numeric_limits<double>::max();
  for (const Record& kernel : of_kind(without_fallback(session.report()), Kind::kernel))
    by_kernels_mode = std::min(by_kernels_mode, kernel["kernel_time"] / 1000);

  figure("A kernel of 2 million empty blocks: ", by_events, " us by CUDA events, ", by_measure,
         " us by measure, ", by_kernels_mode, " us in kernels mode");
  if (!on_hardware()) return;
  CHECK(by_measure == doctest::Approx(by_events).scale(0).epsilon(0.2));
  CHECK(by_kernels_mode == doctest::Approx(by_events).scale(0).epsilon(0.2));
}

// Where Start and Stop are slow, kprof moves to reading in batches on the way. The launches between the
// ranges then happen while the profiler is started.
TEST_CASE("5,000 journalled ranges each count their own warps" * doctest::test_suite("speed")) {
  const unsigned ranges = simulator::present() ? 300 : 5000;
  simulator::set_fault("slow_start");
  load_kernels();
  Session session(Options().output("journalled_ranges.json"));
  const double microseconds = host_microseconds([&] {
    for (unsigned i = 0; i < ranges; ++i) {
      run(Idle::second, 1000);
      const Range range("step");
      run(Idle::first, 1 + i % 100);
    }
  });
  const Report report = without_fallback(session.report());
  const bool batched = !diagnostic(report, "reading_in_batches").empty();
  figure(ranges, " short ranges with a journal: ", microseconds / 1e6, " s, read ",
         batched ? "in batches" : "one by one");
  const auto steps = report.find_all("step");
  REQUIRE(steps.size() == ranges);
  for (unsigned i = 0; i < ranges; ++i) REQUIRE(warps(steps[i]) == 1 + i % 100);
  if (on_hardware()) CHECK(microseconds < 10e6);
}

// CUPTI saves device memory before it replays a kernel, on the host if the device has no room.
TEST_CASE("a kernel that is replayed in full device memory runs once, or kprof says that it may not have" *
          doctest::test_suite("speed")) {
  int* counter = zeroed_ints(1);
  if (!simulator::present()) {
    if (device_attribute(cudaDevAttrKernelExecTimeout) != 0 || is_integrated())
      return not_run("it would fill memory that a display or the host uses");
    if (spare_host_mebibytes() < 2 * free_mebibytes())
      return not_run("it needs twice as much free host memory as device memory");
  }
  Session session(Options().mode(Mode::kernels).metrics("basic"));
  CUDA_OK(launch_count(counter));
  without_fallback(session.take_report());

  simulator::set_fault("replay_fails");
  if (!simulator::present()) fill_device_memory();
  const cudaError_t launched = launch_count(counter);
  const Report report = session.report();
  int count = 0;
  const cudaError_t read = cudaMemcpy(&count, counter, sizeof count, cudaMemcpyDeviceToHost);
  answer("the launch gave ", cudaGetErrorName(launched), " and a copy after it ", cudaGetErrorName(read),
         "; the kernel ran ", count - 1, " times");
  bool warned = false;
  for (const Diagnostic& entry : report.diagnostics()) {
    answer(entry.code, ": ", entry.message);
    warned = warned || entry.message.find("may not have run") != std::string::npos;
  }
  if (!on_hardware()) CHECK(warned);
  // A launch that fails tells the program itself.
  if (!warned && launched == cudaSuccess) CHECK(count == 2);
}
