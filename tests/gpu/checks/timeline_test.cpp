// Tracing and PM sampling, as `timeline` mode uses them.
#include "gpu.hpp"

using namespace kprof;
using namespace scenario;
using namespace gpu;

namespace {

constexpr auto sample_interval = 200us;

Options sampled() { return Options().mode(Mode::timeline).sample_interval(sample_interval); }

Curve curve_of(const Report& report, const std::string& part) {
  const auto& curves = report.curves();
  const auto found = std::find_if(curves.begin(), curves.end(), [&](const Curve& curve) {
    return curve.metric.find(part) != std::string::npos;
  });
  REQUIRE_MESSAGE((found != curves.end()), part);
  REQUIRE_FALSE(found->samples.empty());
  return *found;
}

// Of the samples that lie wholly inside `span`.
double highest_in(const Curve& curve, Span span) {
  double highest = -1;
  for (const auto& sample : curve.samples) {
    if (sample.span.start >= span.start && sample.span.end <= span.end)
      highest = std::max(highest, sample.value);
  }
  CHECK(highest >= 0);
  return highest;
}

template <class Samples>
bool has_gap(const Samples& samples) {
  const auto apart = [](const auto& a, const auto& b) { return b.span.start - a.span.end > 10'000; };
  return std::adjacent_find(samples.begin(), samples.end(), apart) != samples.end();
}

}  // namespace

TEST_CASE("sampling starts inside the first launch") {
  Session session(sampled());
  run(Idle::first);
  const Report report = without_fallback(session.report());
  const Span launch = report.at("first").span().value_or(Span{});
  const Curve activity = curve_of(report, "sm__cycles_active");
  CHECK(activity.samples.front().span.start <= launch.start);
  CHECK(activity.samples.back().span.end >= launch.end);
}

TEST_CASE("sampling ends inside a reset and starts again after it") {
  create_context();
  Session session(sampled());
  run(Idle::first);
  CUDA_OK(cudaDeviceReset());
  run(Idle::second);
  const Report report = without_fallback(session.report());
  for (const char* kernel : {"first", "second"}) {
    CHECK(report.at(kernel)["kernel_time"] > 0);
    CHECK(report.at(kernel).get("sm_activity").has_value());
  }
}

TEST_CASE("a busy kernel between two sleeps lines up with its samples") {
  load_kernels();
  Session session(sampled());
  run(Idle::first);
  std::this_thread::sleep_for(20ms);
  CUDA_OK(launch_spin(5ms, nullptr, 4 * device_attribute(cudaDevAttrMultiProcessorCount)));
  std::this_thread::sleep_for(25ms);
  run(Idle::second);
  const Report report = without_fallback(session.report());
  const Span busy = report.at("spin").span().value_or(Span{});
  const Curve activity = curve_of(report, "sm__cycles_active");
  const double before = highest_in(activity, {busy.start - 5'000'000, busy.start - 100'000});
  const double after = highest_in(activity, {busy.end + 100'000, busy.end + 5'000'000});
  answer("SM activity: ", before, "% before, ", report.at("spin")["sm_activity"], "% during, ", after,
         "% after");
  if (!on_hardware()) return;
  CHECK(report.at("spin")["kernel_time"] == doctest::Approx(5e6).epsilon(0.05));
  CHECK(report.at("spin")["sm_activity"] > 90);
  CHECK(before < 5);
  CHECK(after < 5);
}

TEST_CASE("samples follow each other at the interval, across decodes") {
  load_kernels();
  const double free_before = free_mebibytes();
  Session session(sampled());
  run(Idle::first);
  answer("tracing and sampling take ", free_before - free_mebibytes(), " MiB of device memory");
  std::this_thread::sleep_for(500ms);
  run(Idle::second);
  const Report report = without_fallback(session.report());
  const auto samples = curve_of(report, "sm__cycles_active").samples;
  const double spacing =
      static_cast<double>(samples.back().span.end - samples.front().span.start) / samples.size() / 1000;
  answer(samples.size(), " samples, ", spacing, " us apart for ", sample_interval.count(), " us asked");
  CHECK(spacing > sample_interval.count() / 2.0);
  CHECK(spacing < sample_interval.count() * 2.0);
  CHECK_FALSE(has_gap(samples));
}

TEST_CASE("the samples of a capture of two seconds are all kept") {
  cudaStream_t stream = new_stream();
  load_kernels();
  Session session(sampled());
  run(Idle::first);
  CUDA_OK(cudaDeviceSynchronize());
  cudaGraphExec_t graph = captured_graph(stream, [&] {
    run(Idle::second, 1, stream);
    std::this_thread::sleep_for(2s);
  });
  CUDA_OK(cudaGraphLaunch(graph, stream));
  const Report report = without_fallback(session.report());
  const auto samples = curve_of(report, "sm__cycles_active").samples;
  CHECK(samples.back().span.end - samples.front().span.start > 2'000'000'000);
  CHECK_FALSE(has_gap(samples));
  CHECK(report.at("second").get("sm_activity").has_value());
}

TEST_CASE("a chip that samples by cycles comes near the interval") {
  const int capability = 10 * device_attribute(cudaDevAttrComputeCapabilityMajor) +
                         device_attribute(cudaDevAttrComputeCapabilityMinor);
  if (capability > 80) return not_run("it needs a Turing or GA100 chip");
  Session session(sampled());
  run(Idle::first);
  std::this_thread::sleep_for(20ms);
  const Span last = curve_of(session.report(), "sm__cycles_active").samples.back().span;
  const double ratio = (last.end - last.start) / 1000.0 / sample_interval.count();
  answer("a sample lasts ", ratio, " times the interval");
  CHECK(ratio > 0.5);
  CHECK(ratio < 2);
}

TEST_CASE("the curves of a copy show its bandwidth") {
  if (is_integrated()) return not_run("this GPU has no DRAM counters");
  const std::size_t bytes = simulator::present() ? 1 << 20 : 1 << 30;
  float* from = device_memory(bytes);
  float* to = device_memory(bytes);
  load_kernels();
  Session session(sampled());
  Range range("copies");
  for (int i = 0; i < 20; ++i) CUDA_OK(launch_copy(from, to, bytes));
  range.end();
  const Report report = without_fallback(session.report());
  const Record copies = report.at("copies");
  if (copies.get("dram_read_bandwidth")) {
    const double bandwidth = 20.0 * bytes / (copies["elapsed"] / 1e9);
    const double read = copies["dram_read_bandwidth"] / bandwidth;
    const double written = copies["dram_write_bandwidth"] / bandwidth;
    answer("of the true bandwidth, the curves show ", read, " read and ", written, " written");
    if (!on_hardware()) return;
    CHECK(read == doctest::Approx(1).scale(0).epsilon(0.15));
    CHECK(written == doctest::Approx(1).scale(0).epsilon(0.15));
  } else {
    // CUPTI 12.6 samples percent of peak instead. A large copy comes near the peak, half of it each way.
    const double read = copies["dramc__read_throughput.avg.pct_of_peak_sustained_elapsed"];
    const double written = copies["dramc__write_throughput.avg.pct_of_peak_sustained_elapsed"];
    answer("of peak bandwidth, the curves show ", read, "% read and ", written, "% written");
    if (!on_hardware()) return;
    CHECK(read == doctest::Approx(written).scale(0).epsilon(0.15));
    CHECK(read + written > 50);
    CHECK(read + written < 101);
  }
  const Span span = copies.span().value_or(Span{});
  const double issue = highest_in(curve_of(report, "inst_executed"), span);
  CHECK(issue > 0);
  CHECK(issue <= 100);
  CHECK(highest_in(curve_of(report, "pipe_tensor"), span) < 1);
}

TEST_CASE("a flood of launches loses no record") {
  const std::size_t launches = simulator::present() ? 2'000 : 200'000;
  create_context();
  Session session(Options().mode(Mode::timeline).sample_interval(0ns));
  for (std::size_t i = 0; i < launches; ++i) run(Idle::first);
  const auto kernels = of_kind(without_fallback(session.report()), Kind::kernel);
  CHECK(kernels.size() == launches);
  CHECK(
      std::all_of(kernels.begin(), kernels.end(), [](const Record& r) { return r.status() == Status::ok; }));
}

TEST_CASE("a journalled timeline's range ends without waiting for its kernel") {
  load_kernels();
  Session session(sampled().output("range_ends_early.json"));
  run(Idle::first);  // which waits for the sampler's set-up
  CUDA_OK(cudaDeviceSynchronize());
  Range range("long");
  CUDA_OK(launch_spin(500ms));
  const double milliseconds = host_microseconds([&] { range.end(); }) / 1000;
  answer("a range around a kernel of 500 ms took ", milliseconds, " ms to end");
  const double kernel_time = without_fallback(session.report()).at("long")["kernel_time"];
  if (!on_hardware()) return;
  CHECK(milliseconds < 100);
  CHECK(kernel_time > 490e6);
}

TEST_CASE("a wait for the GPU puts the finished launches in the journal") {
  load_kernels();
  const Session session(sampled().read_each_range(true).output("read_after_wait.json"));
  run(Idle::first);
  CUDA_OK(cudaDeviceSynchronize());
  run(Idle::second);
  CUDA_OK(cudaStreamSynchronize(nullptr));
  CHECK(Report::load("read_after_wait.json.journal").records().size() == 2);
}

TEST_CASE("a capture outlives the session that ends during it") {
  cudaStream_t stream = new_stream();
  load_kernels();
  Session session(sampled());
  run(Idle::first);
  CUDA_OK(cudaDeviceSynchronize());
  CUDA_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  run(Idle::first, 1, stream);
  std::this_thread::sleep_for(250ms);  // past kprof's periodic flush
  session.stop();
  cudaGraph_t graph = nullptr;
  CUDA_OK(cudaStreamEndCapture(stream, &graph));
  CHECK(session.report().at("first")["kernel_time"] > 0);
}

TEST_CASE("a traced kernel has the registers and shared memory of its attributes") {
  float* values = device_memory(staged_bytes);
  cudaFuncAttributes attributes{};
  CUDA_OK(reverse_attributes(&attributes));
  for (const Mode mode : {Mode::timeline, Mode::kernels}) {
    Session session(Options().mode(mode));
    CUDA_OK(launch_reverse(values));
    const Record reversed = without_fallback(session.report()).at("reverse");
    CHECK(reversed["registers"] == std::max(16, attributes.numRegs));
    if (on_hardware()) CHECK(reversed["static_shared_memory"] == staged_bytes);
  }
}

TEST_CASE("an empty kernel has the same registers in both modes, and at least 16") {
  std::vector<double> registers;
  for (const Mode mode : {Mode::timeline, Mode::kernels}) {
    Session session(Options().mode(mode));
    run(Idle::first);
    registers.push_back(without_fallback(session.report()).at("first")["registers"]);
  }
  CHECK(registers[0] >= 16);
  CHECK(registers[0] == registers[1]);
}
