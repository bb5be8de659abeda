// Graphs. Their kernels add to a counter, so a check can tell whether a graph ran, whatever CUPTI says.
#include "gpu.hpp"

using namespace kprof;
using namespace scenario;
using namespace gpu;

namespace {

Options with_graphs(const char* set) {
  return Options().mode(Mode::kernels).metrics(set).filter(KernelFilter().graphs());
}

Record only_graph(const Report& report) {
  const auto graphs = of_kind(report, Kind::graph);
  REQUIRE(graphs.size() == 1);
  return graphs[0];
}

}  // namespace

TEST_CASE("a graph that kernels mode measures runs exactly once") {
  cudaStream_t stream = new_stream();
  for (const std::string set : {"overview", "basic"}) {
    CAPTURE(set);
    int* counter = zeroed_ints(1);
    Session session(with_graphs(set.c_str()));
    CUDA_OK(cudaGraphLaunch(counting_graph(stream, counter, 3), stream));
    CUDA_OK(cudaStreamSynchronize(stream));
    const int kernels_that_ran = read_int(counter);
    if (on_hardware()) CHECK(kernels_that_ran == 3);
    CHECK(warps(only_graph(without_fallback(session.report()))) == 3);
  }
}

TEST_CASE("a graph with more kernels than the image has rows runs whole, and is incomplete") {
  constexpr int kernels = 300;
  cudaStream_t stream = new_stream();
  int* counter = zeroed_ints(1);
  Session session(with_graphs("overview"));
  CUDA_OK(cudaGraphLaunch(counting_graph(stream, counter, kernels), stream));
  CUDA_OK(cudaStreamSynchronize(stream));
  const int kernels_that_ran = read_int(counter);
  if (on_hardware()) CHECK(kernels_that_ran == kernels);
  const Record graph = only_graph(session.report());
  CHECK(status(graph) == "incomplete");
  CHECK(warps(graph) == 256);
}

TEST_CASE("a graph of copies alone is empty in kernels mode, and still copies") {
  cudaStream_t stream = new_stream();
  int* device = zeroed_ints(1);
  void* host = nullptr;
  CUDA_OK(cudaMallocHost(&host, sizeof(int)));
  *static_cast<int*>(host) = 7;
  Session session(with_graphs("overview"));
  cudaGraphExec_t graph = captured_graph(
      stream, [&] { CUDA_OK(cudaMemcpyAsync(device, host, sizeof(int), cudaMemcpyHostToDevice, stream)); });
  CUDA_OK(cudaGraphLaunch(graph, stream));
  CUDA_OK(cudaStreamSynchronize(stream));
  const int copied = read_int(device);
  if (on_hardware()) CHECK(copied == 7);
  CHECK(status(only_graph(without_fallback(session.report()))) == "empty");
}

// Each `measure` traces anew, and before CUPTI 13.1 Update 1 only the first trace of a graph is sure to have
// the right correlation ids.
TEST_CASE("one graph gets its time from each of three measure calls") {
  cudaStream_t stream = new_stream();
  load_kernels();
  Session session;
  cudaGraphExec_t graph = captured_graph(stream, [&] {
    for (int i = 0; i < 3; ++i) CUDA_OK(launch_spin(1ms, stream));
  });
  for (int call = 1; call <= 3; ++call) {
    CAPTURE(call);
    const Measurement measured = session.measure(
        "graph", [&] { CUDA_OK(cudaGraphLaunch(graph, stream)); }, MeasureOptions().repeats(2));
    CHECK(warps(measured) == 3);
    const double milliseconds = measured.stats("kernel_time").min / 1e6;
    CHECK(milliseconds > 0);
    if (on_hardware()) CHECK(milliseconds == doctest::Approx(3).scale(0).epsilon(0.1));
  }
  without_fallback(session.report());
}

TEST_CASE("in a second timeline, two launches of one graph get their own kernels") {
  cudaStream_t stream = new_stream();
  cudaGraphExec_t graph = counting_graph(stream, zeroed_ints(1), 2);
  for (int timeline = 1; timeline <= 2; ++timeline) {
    CAPTURE(timeline);
    Session session(Options().mode(Mode::timeline).sample_interval(0ns));
    for (const char* name : {"earlier", "later"}) {
      const Range range(name);
      CUDA_OK(cudaGraphLaunch(graph, stream));
    }
    const Report report = without_fallback(session.report());
    CHECK(report.find_all("earlier/count").size() == 2);
    CHECK(report.find_all("later/count").size() == 2);
    CHECK(report.at("earlier").span().value_or(Span{}).end <=
          report.at("later").span().value_or(Span{}).start);
  }
}

// Counters cannot be read during a capture, so kprof reads the waiting ranges in the callback of its start.
TEST_CASE("ranges that wait in a batch are read as a capture begins, and the capture still works" *
          doctest::test_suite("speed")) {
  simulator::set_fault("slow_start");
  cudaStream_t stream = new_stream();
  int* counter = zeroed_ints(1);
  Session session(Options().output("batched_ranges.json"));
  const auto run_steps = [](unsigned steps) {
    for (unsigned blocks = 1; blocks <= steps; ++blocks) {
      const Range range("step");
      run(Idle::first, blocks);
    }
  };
  // kprof changes to batches once reading has taken two seconds, and says so if it has an output.
  const auto deadline = std::chrono::steady_clock::now() + 25s;
  while (diagnostic(session.take_report(), "reading_in_batches").empty()) {
    if (std::chrono::steady_clock::now() > deadline)
      return not_run("ranges are read so quickly here that kprof does not change to batches");
    run_steps(20);
  }

  run_steps(3);
  Report during_capture;
  cudaGraphExec_t graph = captured_graph(stream, [&] {
    CUDA_OK(launch_count(counter, stream));
    during_capture = session.take_report();
  });
  const auto steps = during_capture.find_all("step");
  REQUIRE(steps.size() == 3);
  for (std::size_t i = 0; i < steps.size(); ++i) CHECK(warps(steps[i]) == i + 1);

  CUDA_OK(cudaGraphLaunch(graph, stream));
  CUDA_OK(cudaStreamSynchronize(stream));
  const int kernels_that_ran = read_int(counter);
  if (on_hardware()) CHECK(kernels_that_ran == 1);
}
