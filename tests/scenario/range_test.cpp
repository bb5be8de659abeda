#include <optional>

#include "scenario.hpp"

using namespace kprof;
using namespace scenario;

TEST_CASE("a range with no session does nothing") {
  create_context();
  simulator::reset_calls();
  {
    const Range range("idle");
    run(Idle::first);
  }
  CHECK(simulator::direct_calls() == 0);
}

TEST_CASE("a range gives its counters in one pass, and lists its kernels") {
  create_context();
  Session session;
  {
    const Range range("attn", {{"n", 4096}, {"type", "fp16"}});
    CUDA_OK(launch(Idle::first, dim3(3, 2), 100));  // 100 threads are 4 warps
    run(Idle::second, 5);
    run(Idle::second, 5);
  }
  const Record attn = session.report().at("attn");
  CHECK(status(attn) == "ok");
  CHECK(attn.passes() == 1);
  CHECK(warps(attn) == 34);
  CHECK(attn["elapsed"] == attn["gpu__time_duration.sum"]);
  CHECK(attn["elapsed"] > 0);
  CHECK_FALSE(attn.get("kernel_time"));
  CHECK(attn.labels() == Labels{{"n", "4096"}, {"type", "fp16"}});
  REQUIRE(attn.kernels().size() == 2);
  CHECK(attn.kernels()[0].kernel->function == "first");
  CHECK(attn.kernels()[1].kernel->function == "second");
  CHECK(attn.kernels()[1].count == 2);
  CHECK(attn.launches() == 3);
}

TEST_CASE("nested ranges run once, and a parent is the sum of its parts") {
  create_context();
  Session session;
  {
    KPROF_RANGE("step");
    {
      KPROF_RANGE("attn");
      run(Idle::first, 3);
    }
    run(Idle::second, 50);
    KPROF_RANGE("mlp");
    run(Idle::third, 700);
  }
  const Report report = session.report();
  REQUIRE(report.records().size() == 3);
  CHECK(warps(report.at("step/attn")) == 3);
  CHECK(warps(report.at("step/mlp")) == 700);
  const Record step = report.at("step");
  CHECK(status(step) == "ok");
  CHECK(warps(step) == 753);
  CHECK(step.has(Mark::summed));
  CHECK_FALSE(report.at("attn").has(Mark::summed));
  CHECK(step["elapsed"] > report.at("attn")["elapsed"] + report.at("mlp")["elapsed"]);
  // A share of the whole lies below the sum of its parts' shares.
  CHECK(step["sm_activity"] < report.at("attn")["sm_activity"] + report.at("mlp")["sm_activity"]);
  if (simulator::present()) CHECK(simulator::events("launch").size() == 3);
}

TEST_CASE("ten thousand ranges inside one parent are each exact") {
  create_context();
  Session session;
  {
    KPROF_RANGE("parent");
    for (unsigned i = 0; i < 10'000; ++i) {
      KPROF_RANGE("child");
      run(Idle::first, 1 + i % 4);
    }
  }
  const Report report = session.report();
  const auto children = report.find_all("parent/child");
  REQUIRE(children.size() == 10'000);
  unsigned exact = 0;
  for (unsigned i = 0; i < children.size(); ++i) exact += warps(children[i]) == 1 + i % 4 ? 1 : 0;
  CHECK(exact == 10'000);
  CHECK(status(report.at("parent")) == "ok");
  CHECK(warps(report.at("parent")) == 25'000);
}

TEST_CASE("two ranges of the same name keep their own counts") {
  create_context();
  Session session;
  {
    KPROF_RANGE("outer");
    for (const unsigned blocks : {2U, 9U}) {
      KPROF_RANGE("twin");
      run(Idle::first, blocks);
    }
  }
  const auto twins = session.report().find_all("twin");
  REQUIRE(twins.size() == 2);
  CHECK(warps(twins[0]) == 2);
  CHECK(warps(twins[1]) == 9);
  CHECK(warps(session.report().at("outer")) == 11);
}

TEST_CASE("ranges may end out of order") {
  create_context();
  Session session;
  Range early("early");
  run(Idle::first, 1);
  Range late("late");
  run(Idle::first, 10);
  early.end();
  run(Idle::first, 100);
  late.end();
  CHECK(warps(session.report().at("early")) == 11);
  CHECK(warps(session.report().at("early/late")) == 110);
}

TEST_CASE("a report taken inside a range has what has ended, and the range goes on") {
  create_context();
  Session session;
  Range outer("outer");
  {
    KPROF_RANGE("inner");
    run(Idle::first, 4);
  }
  CHECK(session.take_report().records().size() == 1);
  run(Idle::first, 3);
  outer.end();
  const Report report = session.report();
  CHECK(report.records().size() == 1);
  CHECK(warps(report.at("outer")) == 7);
}

TEST_CASE("a range opened before any context binds at its first launch") {
  Session session;
  {
    KPROF_RANGE("outer");
    KPROF_RANGE("inner");
    run(Idle::first, 6);
  }
  CHECK(warps(session.report().at("outer")) == 6);
  CHECK(warps(session.report().at("inner")) == 6);
}

namespace {

// Whether anything waited for the GPU between the two halves of the handshake.
bool handshake_was_interrupted(bool with_boundary) {
  int* flags = zeroed_ints(4);
  cudaStream_t a = new_stream();
  cudaStream_t b = new_stream();
  CUDA_OK(load_handshake());
  Session session;
  {
    KPROF_RANGE("pair");
    simulator::clear_events();
    CUDA_OK(launch_handshake(flags, 0, a));
    std::optional<Range> boundary;
    if (with_boundary) boundary.emplace("second half");
    CUDA_OK(launch_handshake(flags, 1, b));
  }
  CHECK(warps(session.report().at("pair")) == 2);

  if (!simulator::present()) {
    std::array<int, 4> seen{};
    CUDA_OK(cudaMemcpy(seen.data(), flags, sizeof seen, cudaMemcpyDeviceToHost));
    return seen[2] == 0 || seen[3] == 0;
  }
  int launches = 0;
  const auto events = simulator::events();
  return std::any_of(events.begin(), events.end(), [&](const simulator::Event& event) {
    launches += event.kind == "launch" ? 1 : 0;
    return launches == 1 && event.waits;
  });
}

}  // namespace

TEST_CASE("two kernels that wait for each other finish inside one range") {
  CHECK_FALSE(handshake_was_interrupted(false));
  CHECK(handshake_was_interrupted(true));
}

TEST_CASE("a range that is not selected is a label that cuts nothing") {
  create_context();
  Session session(Options().ranges(RangeFilter("attn").skip(1).count(1)));
  for (unsigned step = 1; step <= 3; ++step) {
    simulator::clear_events();
    {
      KPROF_RANGE("step");
      KPROF_RANGE("attn");
      run(Idle::first, step);
    }
    if (step != 2) CHECK(simulator::events("sync").empty());
  }
  const Report report = session.report();
  REQUIRE(report.records().size() == 1);
  CHECK(warps(report.at("step/attn")) == 2);
}

TEST_CASE("a failed launch gives launch_failed, and no work gives empty") {
  create_context();
  Session session;
  {
    KPROF_RANGE("outer");
    { KPROF_RANGE("idle"); }
    KPROF_RANGE("refused");
    run(Idle::first);
    CHECK(launch(Idle::second, 1, dim3(32, 32, 2)) != cudaSuccess);
  }
  const Report report = session.report();
  CHECK(status(report.at("idle")) == "empty");
  CHECK(status(report.at("refused")) == "launch_failed");
  CHECK(status(report.at("outer")) == "launch_failed");
  CHECK_ERROR(report.at("idle")["dram_bytes"], "no GPU work");
  CHECK_FALSE(report.at("refused").get("warps_launched"));
}

TEST_CASE("a range with only a copy is not empty") {
  int* memory = zeroed_ints(2048);
  Session session;
  {
    KPROF_RANGE("copy");
    CUDA_OK(cudaMemcpy(memory, memory + 1024, 4096, cudaMemcpyDeviceToDevice));
  }
  CHECK(status(session.report().at("copy")) == "ok");
}

TEST_CASE("counters that miss a kernel give suspect, in the parent too [fault=lose_counts]") {
  create_context();
  Session session;
  {
    KPROF_RANGE("outer");
    KPROF_RANGE("inner");
    run(Idle::first, 8);
    run(Idle::second, 2);
  }
  CHECK(status(session.report().at("outer")) == "suspect");
  CHECK_ERROR(session.report().at("inner")["dram_bytes"], "saw 2 warps start, but 10 were launched");
}

TEST_CASE("a kernel that faults gives launch_failed") {
  create_context();
  Session session;
  {
    KPROF_RANGE("faulting");
    simulator::fault_next_kernel();
    CUDA_OK(launch_fault());
  }
  CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
  CHECK(status(session.report().at("faulting")) == "launch_failed");
  CHECK_CONTAINS(diagnostic(session.report(), "kernel_fault"), "compute-sanitizer");
}

// A real driver may keep the error for the life of the process.
TEST_CASE("after a kernel's fault, a reset lets ranges count again [sim]") {
  create_context();
  Session session;
  {
    KPROF_RANGE("faulting");
    simulator::fault_next_kernel();
    CUDA_OK(launch_fault());
  }
  CUDA_OK(cudaDeviceReset());
  cudaGetLastError();
  {
    KPROF_RANGE("after");
    run(Idle::first, 2);
  }
  CHECK(warps(session.report().at("after")) == 2);
}

TEST_CASE("a range still open when its session stops is incomplete, and may outlive it") {
  create_context();
  std::optional<Session> session(std::in_place);
  const Range range("open");
  run(Idle::first, 5);
  session->stop();
  const Record record = session->report().at("open");
  session.reset();
  CHECK(status(record) == "incomplete");
  CHECK(warps(record) == 5);
}

TEST_CASE("in the steady state nothing is built, enabled or looked up again [sim]") {
  create_context();
  Session session;
  const auto step = [&] {
    {
      KPROF_RANGE("outer");
      KPROF_RANGE("inner");
      run(Idle::first);
    }
    session.measure(
        "measured", [] { run(Idle::first); }, MeasureOptions().timed(false));
  };
  step();
  simulator::reset_calls();
  for (int i = 0; i < 10; ++i) step();
  CHECK(simulator::calls("cuptiRangeProfilerStart") == 60);
  CHECK(simulator::calls("cuptiRangeProfilerEnable") == 0);
  CHECK(simulator::calls("cuptiProfilerHost*") == simulator::calls("cuptiProfilerHostEvaluateToGpuValues") +
                                                      simulator::calls("cuptiProfilerHostGetRangeName"));
  CHECK(simulator::calls("NVPW_MetricsEvaluator*") == 0);
}

TEST_CASE("every chip gives the overview in one pass [device=h100+a100+t4+rtx5090]") {
  Session session;
  for (int device = 0; device < 4; ++device) {
    CUDA_OK(cudaSetDevice(device));
    KPROF_RANGE("work");
    run(Idle::first, 10 + device);
  }
  const Report report = session.report();
  REQUIRE(report.records().size() == 4);
  for (const Record& record : report.records()) {
    CHECK(status(record) == "ok");
    CHECK(record.passes() == 1);
    CHECK(warps(record) == 10 + record.device().value_or(-1));
    CHECK(record["dram_bytes"] > 0);
  }
  CHECK(report.devices().at(3).chip == "GB202");
}
