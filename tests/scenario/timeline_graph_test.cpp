// Graphs that are traced more than once, whose kernels may then carry wrong correlation ids.
#include "timeline_scenario.hpp"

using namespace kprof;
using namespace scenario;

namespace {

/// Two kernels with a memset between them.
class RetracedGraph {
 public:
  RetracedGraph() {
    int* memory = zeroed_ints(1);
    cudaGraph_t graph = nullptr;
    CUDA_OK(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal));
    run(Idle::first, 1, stream_);
    CUDA_OK(cudaMemsetAsync(memory, 0, sizeof(int), stream_));
    run(Idle::second, 1, stream_);
    CUDA_OK(cudaStreamEndCapture(stream_, &graph));
    CUDA_OK(cudaGraphInstantiate(&executable_, graph, 0));
  }

  /// Its kernels take `nanoseconds` and twice that.
  void launch(std::uint64_t nanoseconds) const {
    simulator::script_kernel(nanoseconds);
    simulator::script_kernel(2 * nanoseconds);
    CUDA_OK(cudaGraphLaunch(executable_, stream_));
  }

  void trace_once() const {
    Session session(timeline_options());
    launch(1000);
    REQUIRE(session.report().at("first")["kernel_time"] == 1000);
  }

 private:
  cudaStream_t stream_ = new_stream();
  cudaGraphExec_t executable_ = nullptr;
};

}  // namespace

TEST_CASE("one graph has its times under each of three measure calls [fault=stale_graph_ids]") {
  const RetracedGraph graph;
  Session session;
  for (const std::uint64_t time : {1000, 2000, 3000}) {
    const Record record = session.measure(
        "graph", [&] { graph.launch(time); }, MeasureOptions().repeats(2));
    CHECK(status(record) == "ok");
    CHECK(record["kernel_time"] == 3 * time);
  }
  CHECK(session.report().diagnostics().empty());
}

TEST_CASE("in a second timeline each launch of a graph gets its own kernels [fault=stale_graph_ids]") {
  const RetracedGraph graph;
  graph.trace_once();
  Session session(timeline_options());
  for (const std::uint64_t time : {1000, 2000, 3000}) {
    const Range range(std::to_string(time));
    graph.launch(time);
  }
  const Report report = session.report();
  CHECK(report.diagnostics().empty());
  for (const int time : {1000, 2000, 3000}) {
    CHECK(report.at(std::to_string(time))["kernel_time"] == 3 * time);
    CHECK(report.at(std::to_string(time) + "/second")["kernel_time"] == 2 * time);
  }
  CHECK(of_kind(report, Kind::memset).size() == 3);
}

TEST_CASE("a graph's warm-up is not taken for its measured launch [fault=stale_graph_ids]") {
  const RetracedGraph graph;
  graph.trace_once();
  Session session(timeline_options());
  std::uint64_t time = 0;
  const Record record = session.measure(
      "graph", [&] { graph.launch(time += 1000); }, MeasureOptions().warmup(2).repeats(1));
  CHECK(record["kernel_time"] == 9000);
  CHECK(session.report().diagnostics().empty());
}

TEST_CASE("a graph's records that match no launch are counted [fault=stale_graph_ids]") {
  const RetracedGraph graph;
  graph.trace_once();
  Session session(timeline_options());
  simulator::fail_call("cuptiGetGraphExecId");
  {
    const Range range("step");
    graph.launch(1000);
  }
  const Report report = session.report();
  CHECK_CONTAINS(diagnostic(report, "unmatched_records"), "2 activity records");
  CHECK_FALSE(report.at("step").get("kernel_time"));
}

TEST_CASE("a graph launch that was not selected leaves the selected one alone [sim]") {
  const RetracedGraph graph;
  Session session(timeline_options().ranges("wanted"));
  graph.launch(5'000'000);
  {
    const Range range("wanted");
    graph.launch(1000);
  }
  graph.launch(2000);
  const Report report = session.report();
  CHECK(report.at("wanted")["kernel_time"] == 3000);
  CHECK(report.diagnostics().empty());
}
