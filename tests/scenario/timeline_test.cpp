#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "timeline_scenario.hpp"

using namespace kprof;
using namespace scenario;

TEST_CASE("a timeline gives each launch its times, stream, facts and ranges") {
  create_context();
  cudaStream_t side = new_stream();
  Session session(timeline_options());
  {
    const Range step("step");
    run(Idle::first, 3);
    {
      const Range attn("attn");
      run(Idle::first, 3);
      run(Idle::first, 3);
    }
    run(Idle::second, 1, side);
  }
  const Report report = session.report();
  CHECK(report.diagnostics().empty());
  const auto kernels = of_kind(report, Kind::kernel);
  REQUIRE(kernels.size() == 4);
  double total = 0;
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    CHECK(status(kernels[i]) == "ok");
    CHECK(launch_of(kernels[i]).id == i);
    CHECK(kernels[i]["kernel_time"] > 0);
    CHECK(kernels[i]["kernel_time"] == span_of(kernels[i]).end - span_of(kernels[i]).start);
    total += kernels[i]["kernel_time"];
  }
  CHECK(kernels[2].full_name() == "step/attn/first");
  CHECK(launch_of(kernels[2]).occurrence == 2);
  CHECK(launch_of(kernels[2]).stream == launch_of(kernels[0]).stream);
  CHECK(launch_of(kernels[3]).stream != launch_of(kernels[0]).stream);
  CHECK(kernels[0]["launch__grid_size"] == 3);
  CHECK(kernels[0]["launch__registers_per_thread"] > 0);
  CHECK(&kernels[1].findings() == &kernels[2].findings());

  const Record step = report.at("step");
  CHECK(step["kernel_time"] == total);
  CHECK(step.selected_launches() == 4);
  CHECK(step.kernels().at(0).count == 3);
  CHECK(report.at("attn")["elapsed"] == span_of(kernels[2]).end - span_of(kernels[1]).start);
  CHECK(report.records().back().id() == step.id());
}

TEST_CASE("a timeline's ranges do not wait for the GPU [sim]") {
  create_context();
  Session session(timeline_options(std::chrono::milliseconds(1)));
  simulator::clear_events();
  for (int i = 0; i < 3; ++i) {
    const Range range("step");
    run(Idle::first);
  }
  CHECK(simulator::events("sync").empty());
  CHECK(session.report().find_all("step").size() == 3);
  CHECK_FALSE(simulator::events("sync").empty());
}

TEST_CASE("copies and memsets are on the timeline, and count towards a range's elapsed time only") {
  int* memory = zeroed_ints(256);
  std::vector<int> host(256);
  Session session(timeline_options());
  {
    const Range range("move");
    CUDA_OK(cudaMemcpy(memory, host.data(), 1024, cudaMemcpyHostToDevice));
    CUDA_OK(cudaMemset(memory, 0, 512));
    CUDA_OK(cudaMemcpy(host.data(), memory, 64, cudaMemcpyDeviceToHost));
  }
  const Report report = session.report();
  CHECK(report.at("memcpy HtoD")["transfer_bytes"] == 1024);
  CHECK(report.at("memset")["transfer_bytes"] == 512);
  CHECK(report.at("memcpy DtoH").kind() == Kind::copy);
  CHECK(report.at("move")["kernel_time"] == 0);
  CHECK(report.at("move")["elapsed"] ==
        span_of(report.at("memcpy DtoH")).end - span_of(report.at("memcpy HtoD")).start);
}

TEST_CASE("a graph's nodes are on the timeline, and leave the keys of plain launches alone") {
  create_context();
  cudaStream_t stream = new_stream();
  Session session(timeline_options());
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  CUDA_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  run(Idle::first, 1, stream);
  run(Idle::tile32, 2, stream);
  CUDA_OK(cudaStreamEndCapture(stream, &graph));
  CUDA_OK(cudaGraphInstantiate(&executable, graph, 0));
  {
    const Range range("step");
    for (int i = 0; i < 2; ++i) CUDA_OK(cudaGraphLaunch(executable, stream));
    run(Idle::first, 1, stream);
  }
  const Report report = session.report();
  const auto firsts = report.find_all("step/first");
  REQUIRE(firsts.size() == 3);
  CHECK(firsts[1].has(Mark::graph_node));
  CHECK(launch_of(firsts[1]).occurrence == launch_of(firsts[0]).occurrence + 1);
  CHECK_FALSE(firsts[2].has(Mark::graph_node));
  CHECK(launch_of(firsts[2]).occurrence == 1);
  const Record tile = report.find_all("tile").at(0);
  CHECK(tile["launch__grid_size"] == 2);
  CHECK(of_kind(report, Kind::graph).at(0)["kernel_time"] == firsts[0]["kernel_time"] + tile["kernel_time"]);
  CHECK(report.at("step").launches() == 3);
  REQUIRE(report.at("step").kernels().size() == 2);
  CHECK(report.at("step").kernels()[0].count == 3);
}

TEST_CASE("a timeline's ranges say why they have no times") {
  create_context();
  Session session(timeline_options().filter("first"));
  { const Range range("nothing"); }
  {
    const Range range("filtered");
    run(Idle::second);
  }
  {
    const Range range("failed");
    CHECK(launch(Idle::first, 1, dim3(1024, 2)) != cudaSuccess);
  }
  const Report report = session.report();
  CHECK(status(report.at("nothing")) == "empty");
  CHECK(status(report.at("filtered")) == "empty");
  CHECK(report.at("filtered").launches() == 1);
  CHECK(report.at("filtered").selected_launches() == 0);
  CHECK_FALSE(report.at("failed").get("kernel_time"));
  CHECK(status(report.at("failed")) == "launch_failed");
}

TEST_CASE("a kernel that faults fails its launch and its range") {
  create_context();
  Session session(timeline_options());
  run(Idle::first);
  {
    const Range range("bad");
    simulator::fault_next_kernel();
    CUDA_OK(launch_fault());
  }
  const Report report = session.report();
  CHECK(status(report.at("bad")) == "launch_failed");
  CHECK(status(report.at("increment")) == "launch_failed");
  CHECK_FALSE(diagnostic(report, "kernel_fault").empty());
  if (simulator::present()) CHECK(report.at("first")["kernel_time"] > 0);
}

TEST_CASE("dropped activity records are counted, and their ranges are incomplete [fault=drop_activity]") {
  create_context();
  Session session(timeline_options());
  {
    const Range range("step");
    for (int i = 0; i < 6; ++i) {
      simulator::script_kernel(1000);
      run(Idle::first);
    }
  }
  const Report report = session.report();
  CHECK_CONTAINS(diagnostic(report, "records_dropped"), "2 activity records");
  std::string statuses;
  for (const Record& kernel : of_kind(report, Kind::kernel)) statuses += status(kernel) + " ";
  CHECK(statuses == "unavailable ok ok unavailable ok ok ");
  CHECK(status(report.at("step")) == "incomplete");
  CHECK_ERROR(report.at("step")["kernel_time"], "did not trace 2 calls");
}

TEST_CASE("an incomplete activity record is a gap in the timeline [fault=incomplete_record]") {
  create_context();
  Session session(timeline_options());
  {
    const Range range("step");
    for (int i = 0; i < 3; ++i) run(Idle::first);
  }
  const Report report = session.report();
  REQUIRE(report.diagnostics().size() == 1);
  CHECK_CONTAINS(diagnostic(report, "records_dropped"), "incomplete");
  std::string statuses;
  for (const Record& kernel : of_kind(report, Kind::kernel)) statuses += status(kernel) + " ";
  CHECK(statuses == "unavailable unavailable ok ");  // the simulator delivers the newest first
  CHECK(status(report.at("step")) == "incomplete");
}

TEST_CASE("launches from eight threads each land in their own range") {
  create_context();
  Session session(timeline_options());
  std::vector<std::thread> threads;
  for (unsigned t = 1; t <= 8; ++t) {
    threads.emplace_back([t] {
      cudaStream_t stream = new_stream();
      const Range range("thread" + std::to_string(t));
      for (int i = 0; i < 200; ++i) run(Idle::first, t, stream);
    });
  }
  static_cast<void>(session.report());
  for (auto& thread : threads) thread.join();
  const auto kernels = of_kind(session.report(), Kind::kernel);
  CHECK(kernels.size() == 1600);
  for (const Record& kernel : kernels) {
    REQUIRE(status(kernel) == "ok");
    REQUIRE(kernel.path().back() == "thread" + std::to_string(launch_of(kernel).grid.x));
  }
}

TEST_CASE("after CUPTI's fatal error a timeline keeps what it has, and the rest says why [sim]") {
  create_context();
  Session session(timeline_options(std::chrono::milliseconds(1)));
  run(Idle::first);
  static_cast<void>(session.report());
  {
    const Range range("broken");
    simulator::set_fault("fatal_error");
    run(Idle::second);
    simulator::reset_calls();
    run(Idle::third);
  }
  const Report report = session.report();
  CHECK(status(report.at("first")) == "ok");
  CHECK_ERROR(report.at("second")["kernel_time"], "simulated failure");
  CHECK_ERROR(report.at("broken")["kernel_time"], "simulated failure");
  CHECK(diagnostic(report, "untraced_work").empty());
  session.stop();
  CHECK(simulator::calls("cuptiActivity*") + simulator::calls("cuptiPmSampling*") == 0);
}

TEST_CASE("a timeline goes on across cudaDeviceReset") {
  create_context();
  Session session(timeline_options(std::chrono::milliseconds(1)));
  run(Idle::first);
  CUDA_OK(cudaDeviceReset());
  run(Idle::second);
  const Report report = session.report();
  CHECK(report.at("first")["kernel_time"] > 0);
  CHECK(span_of(report.at("second")).start >= span_of(report.at("first")).end);
}

TEST_CASE("a timeline session can end during a stream capture, and the next one samples [sim]") {
  create_context();
  cudaStream_t stream = new_stream();
  {
    Session session(timeline_options(std::chrono::milliseconds(1)));
    run(Idle::first);
    CUDA_OK(cudaDeviceSynchronize());
    CUDA_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    session.stop();
    cudaGraph_t graph = nullptr;
    CUDA_OK(cudaStreamEndCapture(stream, &graph));
    CHECK(session.report().at("first")["kernel_time"] > 0);
    CHECK_CONTAINS(diagnostic(session.report(), "samples_lost"), "stream capture");
  }
  Session session(timeline_options(std::chrono::milliseconds(1)));
  simulator::script_kernel(5'000'000);
  run(Idle::second);
  CHECK_FALSE(session.report().curves().empty());
}

TEST_CASE("a forked child leaves its parent's timeline alone [sim]") {
  create_context();
  std::optional<Session> session(timeline_options(std::chrono::milliseconds(1)));
  run(Idle::first);
  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
    session.reset();
    _exit(0);
  }
  int result = -1;
  REQUIRE(waitpid(child, &result, 0) == child);
  CHECK(result == 0);
  CHECK(session->report().at("first")["kernel_time"] > 0);
}
