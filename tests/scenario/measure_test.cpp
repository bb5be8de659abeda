#include <stdexcept>

#include "scenario.hpp"

using namespace kprof;
using namespace scenario;

namespace {

// One letter for each thing that reached the GPU: Work, Flush, Restore, Save, and ( ) around a counted
// segment.
std::string story() {
  std::string letters;
  for (const simulator::Event& event : simulator::events()) {
    if (event.kind == "launch") letters += event.detail == "kprof_flush_l2" ? 'F' : 'W';
    if (event.kind == "push") letters += '(';
    if (event.kind == "pop") letters += ')';
    if (event.kind == "save") letters += 'S';
    if (event.kind == "restore") letters += 'R';
  }
  return letters.substr(letters.rfind("()", 0) == 0 ? 2 : 0);  // the session's empty trial pass
}

void one_kernel() { run(Idle::first, 8); }

}  // namespace

TEST_CASE("a measurement has samples, kernel_time, labels and achieved rates") {
  create_context();
  Session session(
      Options().metrics(MetricSet::overview().derive("warps_per_second", "warps_launched / kernel_time")));
  int setups = 0;
  int runs = 0;
  const auto options =
      MeasureOptions().warmup(2).repeats(3).label("n", 4096).bytes(1000).flops(50).setup([&] {
        ++setups;
        run(Idle::third, 500);
      });
  const Measurement m = session.measure(
      "copy", [&] { ++runs, one_kernel(); }, options);
  CHECK(runs == 2 + 3 + 3);
  CHECK(setups == runs);
  CHECK(status(m) == "ok");
  CHECK(m.stats("warps_launched").samples == std::vector<double>{8, 8, 8});
  CHECK(m.stats("kernel_time").samples.size() == 3);
  CHECK(m["kernel_time"] <= m["elapsed"]);
  CHECK(m["achieved_bandwidth"] == doctest::Approx(1000 / (m["kernel_time"] * 1e-9)));
  CHECK(m["achieved_flops"] == doctest::Approx(50 / (m["kernel_time"] * 1e-9)));
  CHECK(m["warps_per_second"] == doctest::Approx(8 / (m["kernel_time"] * 1e-9)));
  CHECK(m.labels() == Labels{{"n", 4096}});
  CHECK(m.cache() == Cache::cold);
  CHECK(m.replay() == Replay::measure);
  CHECK(session.report().at("copy").id() == m.id());
}

TEST_CASE("kernel_time comes from the traced runs, as their median [sim]") {
  create_context();
  Session session;
  int runs = 0;
  const auto work = [&] {
    simulator::script_kernel(std::vector<unsigned>{1, 1, 1, 9000, 5000, 6000}.at(runs++));
    one_kernel();
  };
  const Stats time =
      session.measure("timed", work, MeasureOptions().warmup(0).repeats(3)).stats("kernel_time");
  CHECK(time.median == 6000);
  CHECK(time.min == 5000);
  CHECK(time.max == 9000);
  CHECK(time.spread == doctest::Approx(4000.0 / 6000));
}

TEST_CASE("each flush lies outside the counted segment, and a warm cache gets none [sim]") {
  create_context();
  Session session;
  session.measure("cold", one_kernel, MeasureOptions().repeats(2));
  CHECK(story() ==
        "W"
        "F(W)F(W)"
        "FWFW");
  simulator::clear_events();
  CHECK(session.measure("warm", one_kernel, MeasureOptions().repeats(2).cache(Cache::warm)).cache() ==
        Cache::warm);
  CHECK(story() ==
        "W"
        "(W)(W)"
        "WW");
}

TEST_CASE("memory is restored before every pass but the first [sim]") {
  create_context();
  Session session(Options().metrics("basic"));
  session.measure("in place", one_kernel, MeasureOptions().warmup(0).repeats(1).restore_memory());
  std::string expected = "SF(W)";
  for (int pass = 1; pass < 9; ++pass) expected += "RF(W)";
  CHECK(story() == expected + "RFW");
}

TEST_CASE("with restore_memory, work that changes its input takes effect once") {
  int* numbers = zeroed_ints(4);
  CUDA_OK(cudaMemset(numbers + 3, 1, sizeof(int)));
  Session session(Options().metrics("basic"));
  const auto shift_down = [&] {
    for (int i = 0; i < 3; ++i)
      CUDA_OK(cudaMemcpy(numbers + i, numbers + i + 1, sizeof(int), cudaMemcpyDeviceToDevice));
    one_kernel();
  };
  CHECK(status(session.measure("shift", shift_down, MeasureOptions().repeats(2).restore_memory())) == "ok");
  std::array<int, 4> result{};
  CUDA_OK(cudaMemcpy(result.data(), numbers, sizeof result, cudaMemcpyDeviceToHost));
  CHECK(result == std::array<int, 4>{0, 0, 0x01010101, 0x01010101});
}

TEST_CASE("an exception from the work passes through at any run, and leaves the session usable") {
  create_context();
  Session session(Options().metrics("basic"));
  const int passes = MetricSet::basic().plan(session.report().devices().at(0).chip).passes;
  for (const int failing_run : {1, 2, 4, passes + 2}) {
    int runs = 0;
    const auto work = [&] {
      KPROF_RANGE("inner");
      one_kernel();
      if (++runs == failing_run) throw Error("the user's own");
    };
    CHECK_ERROR(session.measure("failing", work, MeasureOptions().repeats(1).restore_memory()),
                "the user's own");
    CHECK(runs == failing_run);
    CHECK(session.report().records().empty());
  }
  CHECK_ERROR(session.measure("outer", [&] { session.measure("nested", one_kernel); }),
              "inside another measurement");
  CHECK(warps(session.measure("whole", one_kernel)) == 8);
}

TEST_CASE("repeats that launch different grids are unstable") {
  create_context();
  Session session;
  unsigned blocks = 0;
  CHECK(status(session.measure("growing", [&] { run(Idle::first, ++blocks); })) == "unstable");
}

TEST_CASE("measure works before any context exists") {
  Session session;
  CHECK(warps(session.measure("first use", one_kernel)) == 8);
  CHECK(session.report().records().size() == 1);
}

TEST_CASE("measure works in kernels mode and in timeline mode") {
  create_context();
  for (const Mode mode : {Mode::kernels, Mode::timeline}) {
    Session session(Options().mode(mode));
    const auto work = [] { run(Idle::first, 2), run(Idle::second, 3); };
    const Measurement m = session.measure("pair", work, MeasureOptions().repeats(3).label("n", 1));
    CHECK(m.stats("kernel_time").samples.size() == 3);
    CHECK(m.cache() == (mode == Mode::kernels ? Cache::uncontrolled : Cache::cold));
    const Report report = session.report();
    CHECK(report.records().size() == 3);
    CHECK(report.at("pair/second").stats("kernel_time").samples.size() == 3);
    CHECK(report.at("pair/second").labels() == Labels{{"n", 1}});
    if (mode == Mode::kernels) CHECK(warps(m) == 5);
  }
}

TEST_CASE("without counter permission a measurement still has its kernel_time [fault=no_permission]") {
  create_context();
  Session session;
  const Measurement m = session.measure("timed", one_kernel);
  CHECK(status(m) == "incomplete");
  CHECK(m.stats("kernel_time").samples.size() == 5);
  CHECK_ERROR(m["dram_bytes"], "may not read");
}

TEST_CASE("without a GPU the work runs once, and the measurement says why it has nothing [fault=no_gpu]") {
  Session session;
  int runs = 0;
  const Measurement m = session.measure("nothing", [&] { ++runs; });
  CHECK(runs == 1);
  CHECK_ERROR(m["kernel_time"], "no GPU");
}

TEST_CASE("a session that stops inside a measurement leaves the counters to the next") {
  create_context();
  {
    Session session;
    session.measure("cut", [&] { session.stop(); });
    CHECK(status(session.report().at("cut")) == "unavailable");
  }
  Session session;
  {
    KPROF_RANGE("next");
    run(Idle::first, 4);
  }
  CHECK(warps(session.report().at("next")) == 4);
}

TEST_CASE("a range that outlasts a measurement's run does not make it run again") {
  create_context();
  Session session;
  std::optional<Range> outlasting;
  int runs = 0;
  const auto work = [&] {
    if (runs++ == 0) outlasting.emplace("outlasting");
    run(Idle::first, 3);
  };
  const Measurement measurement =
      session.measure("work", work, MeasureOptions().warmup(0).repeats(1).timed(false));
  CHECK(runs == 1);
  CHECK(measurement["warps_launched"] == 3);
}

TEST_CASE("a measurement that does not use the kernel filter leaves its count alone, and NCCL too [sim]") {
  create_context();
  Session session(Options().mode(Mode::kernels).filter(KernelFilter().count(1)));
  const auto work = [] {
    run(Idle::first, 3);
    run(Idle::nccl, 7);
  };
  CHECK(warps(session.measure("m", work, MeasureOptions().use_filter(false))) == 3);
  run(Idle::second, 5);
  CHECK(warps(session.report().at("second")) == 5);
}
