// What kprof does when CUPTI refuses a step, loses work or gives up.
#include <optional>

#include "scenario.hpp"

using namespace kprof;
using namespace scenario;

namespace {

// Five launches of 1 to 5 warps, each in a range of its own. Returns the ranges' names.
std::vector<std::string> five_ranges() {
  std::vector<std::string> names;
  for (unsigned blocks = 1; blocks <= 5; ++blocks) {
    const Range range(names.emplace_back("range " + std::to_string(blocks)));
    run(Idle::first, blocks);
  }
  return names;
}

}  // namespace

TEST_CASE("a profiled launch is Start, Push, launch, Pop, Stop, with one SetConfig in all [sim]") {
  create_context();
  Session session(Options().mode(Mode::kernels));
  run(Idle::first);
  simulator::clear_events();
  run(Idle::second, 7);
  std::string order;
  for (const auto& event : simulator::events()) order += event.kind != "call" ? event.kind + " " : "";
  CHECK(order == "sync clear start push launch sync pop stop decode ");
  CHECK(simulator::calls("cuptiRangeProfilerSetConfig") == 1);
  CHECK(warps(session.report().at("second")) == 7);
}

TEST_CASE("if CUPTI 13 refuses the Push around a launch, kprof does without [fault=no_push_in_auto_range]") {
  create_context();
  for (const bool tried_in_callback : {true, false}) {
    Session session(Options().mode(Mode::kernels).require_counters(!tried_in_callback));
    run(Idle::first, 3);
    run(Idle::second, 4);
    const Report report = session.report();
    CHECK(warps(report.at("first")) == 3);
    CHECK(warps(report.at("second")) == 4);
    CHECK_CONTAINS(diagnostic(report, "push_unusable"), "cuptiRangeProfilerPushRange");
  }
}

TEST_CASE(
    "if CUPTI 13 gives no row inside the Push, only the first launch is lost [fault=no_row_under_push]") {
  create_context();
  Session session(Options().mode(Mode::kernels));
  run(Idle::first, 3);
  run(Idle::second, 4);
  const Report report = session.report();
  CHECK(status(report.at("first")) == "suspect");
  CHECK(warps(report.at("second")) == 4);
  CHECK_CONTAINS(diagnostic(report, "push_unusable"), "no counts");
}

TEST_CASE(
    "if CUPTI 12 refuses the Push around a launch, kprof gives times "
    "[fault=cupti_12+no_push_in_auto_range]") {
  create_context();
  for (const bool tried_in_callback : {true, false}) {
    Session session(Options().mode(Mode::kernels));
    std::optional<Range> range;
    if (!tried_in_callback) range.emplace("opened first");
    run(Idle::first);
    run(Idle::second);
    const Record second = session.report().at("second");
    CHECK(second["kernel_time"] > 0);
    CHECK_ERROR(second["warps_launched"], "cuptiRangeProfilerPushRange");
  }
}

TEST_CASE(
    "a graph with kernels that gives no rows may not have run, and is the last [fault=graphs_do_not_run]") {
  create_context();
  cudaStream_t stream = new_stream();
  Session session(Options().mode(Mode::kernels).filter(KernelFilter().graphs()));
  cudaGraphExec_t graph = graph_of(3, stream);
  for (int i = 0; i < 3; ++i) CUDA_OK(cudaGraphLaunch(graph, stream));
  run(Idle::second, 5);
  const Report report = session.report();
  REQUIRE(report.records().size() == 2);
  CHECK(status(report.records()[0]) == "suspect");
  CHECK_CONTAINS(report.records()[0].reason(), "may not have run");
  CHECK_CONTAINS(diagnostic(report, "graph_not_run"), "No more graphs are profiled");
  CHECK(simulator::events("lost").size() == 1);
  CHECK(simulator::events("graph").size() == 2);
  CHECK(warps(report.at("second")) == 5);
}

TEST_CASE("a graph of copies alone is empty, and later graphs are still profiled [sim]") {
  int* memory = zeroed_ints(2);
  cudaStream_t stream = new_stream();
  Session session(Options().mode(Mode::kernels).filter(KernelFilter().graphs()));
  CUDA_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CUDA_OK(cudaMemcpyAsync(memory, memory + 1, sizeof(int), cudaMemcpyDeviceToDevice, stream));
  CUDA_OK(cudaGraphLaunch(instantiate(stream), stream));
  CUDA_OK(cudaGraphLaunch(graph_of(3, stream), stream));
  const Report report = session.report();
  REQUIRE(report.records().size() == 2);
  CHECK(status(report.records()[0]) == "empty");
  CHECK(warps(report.records()[1]) == 6);
  CHECK(report.diagnostics().empty());
}

TEST_CASE("if replay fails, the record says that the kernel may not have run [sim]") {
  create_context();
  Session session(Options().mode(Mode::kernels));
  run(Idle::first);
  simulator::set_fault("replay_fails");
  run(Idle::second);
  simulator::clear_faults();
  run(Idle::third, 3);
  const Report report = session.report();
  CHECK(status(report.at("second")) == "unavailable");
  CHECK_CONTAINS(report.at("second").reason(), "may not have run");
  CHECK_CONTAINS(diagnostic(report, "replay_failed"), "\"second\"");
  CHECK(warps(report.at("third")) == 3);
}

namespace {

// CUPTI fails inside a launch, whose exit is then never heard. Other threads go on.
Report after_a_fatal_error(Mode mode) {
  create_context();
  cudaStream_t stream = new_stream();
  Session session(Options().mode(mode));
  {
    KPROF_RANGE("before");
    run(Idle::first, 2);
  }
  session.report();
  Range during("during");
  simulator::set_fault("fatal_error");
  run(Idle::second);
  std::thread([&] { during.end(); }).join();
  graph_of(1, stream);
  {
    KPROF_RANGE("after");
    run(Idle::third);
  }
  session.stop();
  Report report = session.report();
  CHECK_CONTAINS(diagnostic(report, "cupti_failed"), "simulated failure to allocate a buffer");
  CHECK(status(report.at("before")) == "ok");
  CHECK(report.at("during").values().empty());
  CHECK(status(report.at("during")) == "unavailable");
  CHECK_CONTAINS(report.at("after").reason(), "fatal error");
  CHECK_ERROR(Session(Options().require_counters()), "fatal error");
  return report;
}

}  // namespace

TEST_CASE("a fatal error of CUPTI in ranges mode is said, and holds up no thread [sim]") {
  after_a_fatal_error(Mode::ranges);
}

TEST_CASE("a fatal error of CUPTI in timeline mode is said, and holds up no thread [sim]") {
  after_a_fatal_error(Mode::timeline);
}

TEST_CASE("a fatal error of CUPTI inside a profiled launch is said, and holds up no thread [sim]") {
  CHECK_CONTAINS(after_a_fatal_error(Mode::kernels).at("second").reason(), "may not have run");
}

TEST_CASE("counters that see no warps three times give way to times [fault=lose_counts]") {
  create_context();
  for (const Mode mode : {Mode::ranges, Mode::kernels}) {
    Session session(Options().mode(mode));
    const auto names = five_ranges();
    const Report report = session.report();
    for (std::size_t i = 0; i < names.size(); ++i)
      CHECK(status(report.at(names[i])) == (i < 3 ? "suspect" : "incomplete"));
    CHECK(report.at(names.back())["kernel_time"] > 0);
    CHECK_CONTAINS(diagnostic(report, "counters_not_working"), "kprof doctor");
  }
  Session strict(Options().require_counters());
  five_ranges();
  CHECK_ERROR(strict.report(), "saw no warps");
}

TEST_CASE("counters that have worked once are kept [sim]") {
  create_context();
  Session session;
  {
    KPROF_RANGE("works");
    run(Idle::first);
  }
  simulator::set_fault("lose_counts");
  const auto names = five_ranges();
  CHECK(status(session.report().at(names.back())) == "suspect");
  CHECK(diagnostic(session.report(), "counters_not_working").empty());
}

TEST_CASE("counters give way to times only after a capture that is open [fault=lose_counts]") {
  create_context();
  cudaStream_t stream = new_stream();
  for (const Mode mode : {Mode::ranges, Mode::kernels}) {
    Session session(Options().mode(mode));
    for (int warm_up = 0; warm_up < 3; ++warm_up) {
      KPROF_RANGE("warm-up");
      run(Idle::first);
    }
    CUDA_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    {
      KPROF_RANGE("captured");
      run(Idle::first, 1, stream);
    }
    instantiate(stream);
    const auto names = five_ranges();
    CHECK(session.report().at(names.back())["kernel_time"] > 0);
  }
}

TEST_CASE("required counters throw from the report that finds them dead [fault=lose_counts]") {
  create_context();
  Session session(Options().require_counters());
  const Range outer("outer");
  for (int i = 0; i < 3; ++i) {
    KPROF_RANGE("inner");
    run(Idle::first);
  }
  CHECK_ERROR(session.report(), "saw no warps");
}

TEST_CASE("if CUPTI 13 refuses the Pop around a launch, kprof does without the Push [sim]") {
  create_context();
  Session session(Options().mode(Mode::kernels));
  const bool is_cupti_13 = session.report().producer().cupti >= 130000;
  simulator::fail_call("cuptiRangeProfilerPopRange", 1);
  run(Idle::first, 3);
  const Report report = session.report();
  CHECK(status(report.at("first")) == (is_cupti_13 ? "ok" : "incomplete"));
  CHECK_CONTAINS(diagnostic(report, is_cupti_13 ? "push_unusable" : "call_failed"),
                 "cuptiRangeProfilerPopRange");
}

TEST_CASE(
    "a graph that may not have run is the last on every GPU [device=h100+h100] [fault=graphs_do_not_run]") {
  Session session(Options().mode(Mode::kernels).filter(KernelFilter().graphs()));
  for (const int device : {0, 1}) {
    CUDA_OK(cudaSetDevice(device));
    cudaStream_t stream = new_stream();
    CUDA_OK(cudaGraphLaunch(graph_of(1, stream), stream));
  }
  CHECK(simulator::events("lost").size() == 1);
}
