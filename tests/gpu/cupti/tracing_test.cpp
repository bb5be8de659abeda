// Assumptions about activity records and sampling that a report does not show.
#include <future>

#include "lab.hpp"

using namespace gpu;
using namespace lab;
using namespace scenario;

TEST_CASE("tracing that starts inside a launch records that launch") {
  open_gpu();
  std::optional<Trace> trace;
  in_launches([&](bool entering) {
    if (entering && !trace) trace.emplace();
  });
  run(Idle::first, 3);
  REQUIRE(trace.has_value());
  const auto kernels = trace->take_kernels();  // NOLINT(bugprone-unchecked-optional-access)
  REQUIRE(kernels.size() == 1);
  CHECK(kernels[0].timed());
}

TEST_CASE("a launch borrows its buffer at once, and another thread's flush returns it") {
  open_gpu();
  Trace trace;
  run(Idle::first);
  const auto lent = trace.trace.loans().lent;
  if (on_hardware()) CHECK(lent > trace.trace.loans().returned);
  CUDA_OK(cudaDeviceSynchronize());
  on_threads(1, [&](int) { trace.trace.flush(); });
  CHECK(trace.take_delivered().size() == 1);
  CHECK(trace.trace.loans().returned >= lent);
}

TEST_CASE("cuptiGetStreamIdEx gives the ids of activity records") {
  open_gpu();
  Trace trace;
  for (cudaStream_t stream : {cudaStream_t{}, cudaStreamPerThread, new_stream(), new_stream()}) {
    run(Idle::first, 1, stream);
    const auto kernels = trace.take_kernels();
    REQUIRE(kernels.size() == 1);
    CHECK(kernels[0].stream ==
          nvidia::stream_id(nvidia::current_context(), stream, stream == cudaStreamPerThread));
  }
}

TEST_CASE("a graph's nodes share one correlation id, and their ids are in the order of capture") {
  open_gpu();
  cudaStream_t stream = new_stream();
  Trace trace;
  for (int graphs = 0; graphs < 2; ++graphs) {
    cudaGraphExec_t executable = captured_graph(stream, [&] {
      for (unsigned blocks = 1; blocks <= 4; ++blocks) run(Idle::first, blocks, stream);
    });
    CUDA_OK(cudaGraphLaunch(executable, stream));
    auto nodes = trace.take_kernels();
    REQUIRE(nodes.size() == 4);
    std::sort(nodes.begin(), nodes.end(), [](const auto& a, const auto& b) { return a.node < b.node; });
    for (unsigned i = 0; i < 4; ++i) {
      CHECK(nodes[i].grid.x == i + 1);
      CHECK(nodes[i].correlation == nodes[0].correlation);
    }
  }
}

TEST_CASE("a record that is flushed before its kernel ends is only a gap") {
  open_gpu();
  Trace trace;
  CUDA_OK(launch_spin(200ms));
  trace.trace.flush(true);
  const auto early = trace.take_delivered();
  answer("the flush gave ", early.empty()      ? "no record"
                            : early[0].timed() ? "a timed record"
                                               : "an untimed record");
  trace.take_kernels();
  run(Idle::first, 3);
  const auto later = trace.take_kernels();
  CHECK_FALSE(trace.failed());
  REQUIRE(later.size() == 1);
  CHECK(later[0].timed());
}

TEST_CASE("tracing goes on after the profiler is initialised") {
  subscribe();
  create_context();
  Trace trace;
  nvidia::initialise_profiler();
  run(Idle::first);
  CHECK(trace.take_kernels().size() == 1);
}

TEST_CASE("tracing needs no counter permission") {
  if (!give_up_root() || cudaFree(nullptr) != cudaSuccess) return not_run("no other user can use the GPU");
  kprof::Session session;
  kprof::Range range("fallback");
  run(Idle::first);
  range.end();
  const kprof::Report report = session.report();
  if (report.at("fallback").get("warps_launched")) return not_run("every user may read the counters here");
  CHECK_FALSE(diagnostic(report, "permission_denied").empty());
  CHECK(report.at("fallback")["kernel_time"] > 0);
}

TEST_CASE("after an overflow, a thread with no context starts sampling again") {
  using Decoded = nvidia::PmSampler::Decoded;
  open_gpu();
  Trace trace;
  const nvidia::SamplingPlan plan = sampling_plan(2);
  Decoded decoded = Decoded::all;
  nvidia::Samples lost;
  nvidia::Samples fresh;
  std::async(std::launch::async, [&] {
    auto sampler = std::make_unique<nvidia::PmSampler>(plan);
    simulator::set_fault("pm_overflow");
    std::this_thread::sleep_for(simulator::present() ? 1ms : 2000ms);
    sampler->make_room();
    decoded = sampler->decode(lost);
    simulator::clear_faults();
    sampler->stop();
    sampler->disable();
    sampler = std::make_unique<nvidia::PmSampler>(plan);
    std::this_thread::sleep_for(2ms);
    sampler->make_room();
    sampler->decode(fresh);
  }).get();
  answer("a buffer of 2 MiB gave ", lost.spans.size(), " samples before it overflowed");
  CHECK(decoded == Decoded::overflow);
  CHECK_FALSE(fresh.spans.empty());
  run(Idle::first);
  CHECK(trace.take_kernels().size() == 1);  // Disable has not finalised CUPTI
}
