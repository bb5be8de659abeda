// Options::graph_nodes: a replayed node keeps the ranges that it was made in, and filters pick nodes.
#include <nvtx3/nvtx3.hpp>

#include "timeline_scenario.hpp"

using namespace kprof;
using namespace scenario;

namespace {

Options following_nodes() { return timeline_options().graph_nodes(); }

template <class Work>
cudaGraph_t capture_graph(cudaStream_t stream, Work work) {
  cudaGraph_t graph = nullptr;
  CUDA_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  work();
  CUDA_OK(cudaStreamEndCapture(stream, &graph));
  return graph;
}

cudaGraphExec_t executable_of(cudaGraph_t graph) {
  cudaGraphExec_t executable = nullptr;
  CUDA_OK(cudaGraphInstantiate(&executable, graph, 0));
  return executable;
}

/// NAME{ attn{first} mlp{second} }
void run_layer(const char* name, cudaStream_t stream) {
  const Range layer(name);
  {
    const Range attn("attn");
    run(Idle::first, 3, stream);
  }
  const Range mlp("mlp");
  run(Idle::second, 5, stream);
}

cudaGraph_t two_layers(cudaStream_t stream) {
  return capture_graph(stream, [&] {
    run_layer("layer0", stream);
    run_layer("layer1", stream);
  });
}

void replay_in(const char* range_name, cudaGraphExec_t executable, cudaStream_t stream) {
  const Range range(range_name);
  CUDA_OK(cudaGraphLaunch(executable, stream));
}

cudaGraphNode_t add_kernel_node(cudaGraph_t graph, Idle kernel, cudaGraphNode_t after = nullptr) {
  cudaKernelNodeParams parameters{};
  parameters.func = const_cast<void*>(address(kernel));
  parameters.gridDim = 1;
  parameters.blockDim = 32;
  cudaGraphNode_t node = nullptr;
  CUDA_OK(cudaGraphAddKernelNode(&node, graph, &after, after != nullptr ? 1 : 0, &parameters));
  return node;
}

Names kernel_paths(Session& session) { return full_names(session.report(), Kind::kernel); }

}  // namespace

TEST_CASE("a replayed node has the path that it was captured in, below that of its launch") {
  cudaStream_t stream = new_stream();
  Session session(following_nodes());
  cudaGraphExec_t model = executable_of(two_layers(stream));
  replay_in("decode", model, stream);
  const Report report = session.report();
  CHECK(full_names(report, Kind::kernel) == Names{"decode/layer0/attn/first", "decode/layer0/mlp/second",
                                                  "decode/layer1/attn/first", "decode/layer1/mlp/second"});
  CHECK(report.at("decode/layer1/attn")["kernel_time"] == report.at("layer1/attn/first")["kernel_time"]);
  CHECK(report.at("decode/layer1/attn").has(Mark::graph_node));
  CHECK(diagnostic(report, "graph_paths_unknown").empty());
}

TEST_CASE("each replay gives the captured ranges records with that replay's times [sim]") {
  cudaStream_t stream = new_stream();
  Session session(following_nodes());
  cudaGraphExec_t model = executable_of(two_layers(stream));
  for (const std::uint64_t scale : {1000, 5000}) {
    for (const std::uint64_t time : {1, 2, 3, 4}) simulator::script_kernel(scale * time);
    replay_in("decode", model, stream);
  }
  const Report report = session.report();
  const auto layers = report.find_all("decode/layer1");
  REQUIRE(layers.size() == 2);
  CHECK(layers[0]["kernel_time"] == 7000);
  CHECK(layers[1]["kernel_time"] == 35000);
  CHECK(layers[1].launches() == 2);
  CHECK(report.find_all("decode").at(1)["kernel_time"] == 50000);
}

TEST_CASE("without the option a node has the path of its launch alone [sim]") {
  cudaStream_t stream = new_stream();
  Session session(timeline_options());
  replay_in("decode", executable_of(two_layers(stream)), stream);
  CHECK(kernel_paths(session) == Names{"decode/first", "decode/second", "decode/first", "decode/second"});
}

TEST_CASE("NVTX ranges are captured too") {
  cudaStream_t stream = new_stream();
  Session session(following_nodes().nvtx());
  cudaGraphExec_t model = executable_of(capture_graph(stream, [&] {
    const nvtx3::scoped_range attn("attn");
    run(Idle::first, 1, stream);
  }));
  const nvtx3::scoped_range decode("decode");
  CUDA_OK(cudaGraphLaunch(model, stream));
  CHECK(kernel_paths(session) == Names{"decode/attn/first"});
}

TEST_CASE("a range around both the capture and the replay is in the path once [sim]") {
  cudaStream_t stream = new_stream();
  Session session(following_nodes());
  const Range serve("serve");
  cudaGraphExec_t model = executable_of(capture_graph(stream, [&] { run_layer("layer0", stream); }));
  replay_in("decode", model, stream);
  CHECK(kernel_paths(session).at(0) == "serve/decode/layer0/attn/first");
}

TEST_CASE("a node that is added by hand has the path in which it was added") {
  cudaStream_t stream = new_stream();
  Session session(following_nodes());
  cudaGraph_t graph = nullptr;
  CUDA_OK(cudaGraphCreate(&graph, 0));
  Range prologue("prologue");
  cudaGraphNode_t first = add_kernel_node(graph, Idle::first);
  prologue.end();
  add_kernel_node(graph, Idle::second, first);
  replay_in("run", executable_of(graph), stream);
  CHECK(kernel_paths(session) == Names{"run/prologue/first", "run/second"});
}

TEST_CASE("the nodes of a child graph keep their paths") {
  cudaStream_t stream = new_stream();
  Session session(following_nodes());
  cudaGraph_t child = capture_graph(stream, [&] { run_layer("inner", stream); });
  cudaGraph_t parent = nullptr;
  CUDA_OK(cudaGraphCreate(&parent, 0));
  cudaGraphNode_t before = add_kernel_node(parent, Idle::third);
  cudaGraphNode_t node = nullptr;
  CUDA_OK(cudaGraphAddChildGraphNode(&node, parent, &before, 1, child));
  CUDA_OK(cudaGraphDestroy(child));
  replay_in("run", executable_of(parent), stream);
  Names paths = kernel_paths(session);
  std::sort(paths.begin(), paths.end());
  CHECK(paths == Names{"run/inner/attn/first", "run/inner/mlp/second", "run/third"});
}

TEST_CASE("two instantiations of a cloned graph both keep their paths, though the graphs are destroyed") {
  cudaStream_t stream = new_stream();
  Session session(following_nodes());
  cudaGraph_t graph = capture_graph(stream, [&] { run_layer("layer", stream); });
  cudaGraph_t clone = nullptr;
  CUDA_OK(cudaGraphClone(&clone, graph));
  CUDA_OK(cudaGraphDestroy(graph));
  cudaGraphExec_t one = executable_of(clone);
  cudaGraphExec_t other = executable_of(clone);
  CUDA_OK(cudaGraphDestroy(clone));
  replay_in("one", one, stream);
  CUDA_OK(cudaGraphExecDestroy(one));
  replay_in("other", other, stream);
  CHECK(kernel_paths(session) == Names{"one/layer/attn/first", "one/layer/mlp/second",
                                       "other/layer/attn/first", "other/layer/mlp/second"});
}

TEST_CASE("an updated graph has the paths of the graph that it was updated from") {
  cudaStream_t stream = new_stream();
  Session session(following_nodes());
  cudaGraphExec_t model = executable_of(capture_graph(stream, [&] { run_layer("old", stream); }));
  CUDA_OK(cudaGraphLaunch(model, stream));
  cudaGraphExecUpdateResultInfo result{};
  CUDA_OK(cudaGraphExecUpdate(model, capture_graph(stream, [&] { run_layer("new", stream); }), &result));
  CUDA_OK(cudaGraphLaunch(model, stream));
  CHECK(kernel_paths(session) ==
        Names{"old/attn/first", "old/mlp/second", "new/attn/first", "new/mlp/second"});
}

TEST_CASE("an update that CUDA refuses leaves the paths as they were [sim]") {
  cudaStream_t stream = new_stream();
  Session session(following_nodes());
  cudaGraphExec_t model = executable_of(capture_graph(stream, [&] { run_layer("old", stream); }));
  cudaGraphExecUpdateResultInfo result{};
  CHECK(cudaGraphExecUpdate(model, two_layers(stream), &result) != cudaSuccess);
  CUDA_OK(cudaGraphLaunch(model, stream));
  CHECK(kernel_paths(session) == Names{"old/attn/first", "old/mlp/second"});
}

TEST_CASE("a graph that was built before the session has its launch's path, and kprof says why [sim]") {
  cudaStream_t stream = new_stream();
  cudaGraphExec_t model = executable_of(capture_graph(stream, [&] { run_layer("layer", stream); }));
  Session session(following_nodes());
  replay_in("decode", model, stream);
  CHECK(kernel_paths(session) == Names{"decode/first", "decode/second"});
  CHECK_CONTAINS(diagnostic(session.report(), "graph_paths_unknown"), "before the graph is captured");
}

TEST_CASE("a kernel filter picks a graph's nodes by name, range and count [sim]") {
  cudaStream_t stream = new_stream();
  const auto picked_by = [&](const KernelFilter& filter) {
    Session session(following_nodes().filter(filter));
    cudaGraphExec_t model = executable_of(two_layers(stream));
    for (int i = 0; i < 2; ++i) CUDA_OK(cudaGraphLaunch(model, stream));
    CHECK(of_kind(session.report(), Kind::graph).empty());
    return kernel_paths(session);
  };
  CHECK(picked_by(KernelFilter("second").skip(1).count(2)) ==
        Names{"layer1/mlp/second", "layer0/mlp/second"});
  CHECK(picked_by(KernelFilter().inside("layer1/attn")) == Names{"layer1/attn/first", "layer1/attn/first"});
}

TEST_CASE("a range filter picks a range that exists only inside a graph [sim]") {
  cudaStream_t stream = new_stream();
  Session session(following_nodes().ranges("decode/layer1/mlp"));
  cudaGraphExec_t model = executable_of(two_layers(stream));
  replay_in("decode", model, stream);
  CHECK(full_names(session.report()) == Names{"decode/layer1/mlp/second", "decode/layer1/mlp"});
}

TEST_CASE("annotate gives a graph's nodes the counters of a run without the graph [sim]") {
  cudaStream_t stream = new_stream();
  const auto model = [&] {
    const Range attn("attn");
    run(Idle::first, 3, stream);
    run(Idle::second, 5, stream);
  };
  Session traced(following_nodes());
  cudaGraphExec_t graph = executable_of(capture_graph(stream, model));
  for (int step = 0; step < 2; ++step) replay_in("decode", graph, stream);
  traced.stop();

  Session profiled(Options().mode(Mode::kernels));
  for (int step = 0; step < 2; ++step) {
    const Range decode("decode");
    model();
  }
  const Annotation both = annotate(traced.report(), profiled.report());
  CHECK(both.unpaired_timeline.empty());
  CHECK(both.unpaired_kernels.empty());
  std::vector<double> counts;
  for (const Record& kernel : of_kind(both.report, Kind::kernel)) counts.push_back(warps(kernel));
  CHECK(counts == std::vector<double>{3, 5, 3, 5});
}

TEST_CASE("a range filter's skip and count apply to the replays of a range, and not to its capture") {
  cudaStream_t stream = new_stream();
  Session session(following_nodes().ranges(RangeFilter().name("layer1").skip(1).count(1)));
  cudaGraphExec_t model = executable_of(two_layers(stream));
  for (const char* step : {"a", "b", "c"}) replay_in(step, model, stream);
  CHECK(full_names(session.report(), Kind::range) == Names{"b/layer1"});
}
