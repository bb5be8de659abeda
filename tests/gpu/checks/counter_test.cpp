// Steps of the counting modes for which kprof has a fallback, so that the scenarios pass either way.
#include <cuda_profiler_api.h>

#include "gpu.hpp"

using namespace kprof;
using namespace scenario;
using namespace gpu;

TEST_CASE("a window is pushed in a launch and popped in cudaProfilerStop") {
  Session session;
  CUDA_OK(cudaProfilerStart());
  run(Idle::first, 3);
  run(Idle::second, 4, new_stream());
  CUDA_OK(cudaProfilerStop());
  CHECK(warps(without_fallback(session.report()).at("profiler")) == 7);
}

TEST_CASE("the trial pass leaves no trace") {
  create_context();
  for (const Mode mode : {Mode::ranges, Mode::kernels}) {
    Session session(Options().mode(mode));
    Range range("once");
    run(Idle::first, 3);
    range.end();
    const Report report = without_fallback(session.report());
    CHECK(warps(report.at("once")) == 3);
    CHECK(report.records().size() == (mode == Mode::ranges ? 1 : 2));
  }
}

TEST_CASE("a live profiler starts over") {
  create_context();
  for (const char* set : {"overview", "basic"}) {
    Session session(Options().metrics(set));
    const Measurement thrice = session.measure(
        "thrice", [] { run(Idle::first, 3); }, MeasureOptions().repeats(3).timed(false));
    CHECK(thrice.stats("warps_launched").samples == std::vector<double>{3, 3, 3});
    without_fallback(session.report());
  }
}

TEST_CASE("a parent's percentage is its parts', weighted by time") {
  const int sms = device_attribute(cudaDevAttrMultiProcessorCount);
  load_kernels();
  Session session;
  Range parent("parent");
  for (const auto& [time, blocks] : {std::pair(30ms, 4 * sms), std::pair(10ms, 1)}) {
    const Range part("part");
    CUDA_OK(launch_spin(time, nullptr, blocks));
  }
  parent.end();
  const Report report = without_fallback(session.report());
  double active = 0;
  for (const Record& part : report.find_all("part")) active += part["sm_activity"] * part["elapsed"];
  const double elapsed = report.at("parent")["elapsed"];
  const double whole = report.at("parent")["sm_activity"];
  answer("SM activity: ", whole, "% combined, ", active / elapsed, "% from the parts, 75% by design");
  CHECK(whole == doctest::Approx(active / elapsed).epsilon(0.05));
  if (on_hardware()) CHECK(whole == doctest::Approx(75).epsilon(0.15));
}

TEST_CASE("each kind of copy and memset keeps a range from being empty") {
  int* device = zeroed_ints(2);
  int host = 0;
  const std::vector<std::function<cudaError_t()>> calls{
      [&] { return cudaMemcpy(device, &host, 4, cudaMemcpyHostToDevice); },
      [&] { return cudaMemcpy(&host, device, 4, cudaMemcpyDeviceToHost); },
      [&] { return cudaMemcpy(device, device + 1, 4, cudaMemcpyDeviceToDevice); },
      [&] { return cudaMemcpy(device, &host, 4, cudaMemcpyDefault); },
      [&] { return cudaMemcpyAsync(device, &host, 4, cudaMemcpyHostToDevice, cudaStreamPerThread); },
      [&] { return cudaMemcpyAsync(device, device + 1, 4, cudaMemcpyDefault); },
      [&] { return cudaMemset(device, 1, 4); },
      [&] { return cudaMemsetAsync(device, 1, 4); },
  };
  Session session;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    CAPTURE(i);
    Range range("call");
    CUDA_OK(calls[i]());
    range.end();
    CHECK(status(without_fallback(session.take_report()).at("call")) == "ok");
  }
}

TEST_CASE("the GPU's availability image takes nothing from a set") {
  create_context();
  for (const char* set : {"overview", "full"}) {
    Session session(Options().metrics(set));
    const Measurement measured = session.measure(
        "set", [] { run(Idle::first, 64); }, MeasureOptions().repeats(1).timed(false));
    const Plan plan = MetricSet(set).plan(session.report().devices().at(0).chip);
    answer(set, ": ", measured.passes(), " passes, ", plan.passes, " planned without a GPU");
    CHECK(status(measured) == "ok");
    if (std::string(set) == "overview") CHECK(measured.passes() == 1);
    for (const std::string& metric : plan.metrics) {
      // A ratio may be 0/0 for a kernel that does nothing.
      const bool is_count = metric.substr(metric.rfind('.')) == ".sum";
      if (is_count || measured.passes() == 1) CHECK_MESSAGE(measured.get(metric).has_value(), metric);
    }
  }
}

TEST_CASE("a device-level metric sees a copy cross PCIe") {
  // Only a link other than PCIe, such as Grace Hopper's, has native atomics.
  if (is_integrated() ||
      (!simulator::present() && device_attribute(cudaDevAttrHostNativeAtomicSupported) != 0))
    return not_run("this GPU is not on PCIe");
  constexpr std::size_t bytes = 32 << 20;
  void* host = nullptr;
  CUDA_OK(cudaMallocHost(&host, bytes));
  float* device = device_memory(bytes);
  Session session(Options().metrics("pcie__read_bytes.sum"));
  const Measurement upload = session.measure(
      "upload", [&] { CUDA_OK(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice)); },
      MeasureOptions().repeats(1).timed(false));
  answer(upload["pcie__read_bytes.sum"] / bytes, " of the bytes copied");
  CHECK(upload["duration"] > 0);
  if (on_hardware()) CHECK(upload["pcie__read_bytes.sum"] > 0.9 * bytes);
}

// kprof takes three first records with no warps as a sign that the counters do not work.
TEST_CASE("the smallest kernel counts a warp from the first record on") {
  for (const Mode mode : {Mode::ranges, Mode::kernels}) {
    Session session(Options().mode(mode));
    for (int i = 0; i < 4; ++i) {
      Range range("tiny");
      CUDA_OK(launch(Idle::first, 1, 1));
      range.end();
      CHECK(warps(without_fallback(session.take_report()).at("tiny")) == 1);
    }
  }
}
