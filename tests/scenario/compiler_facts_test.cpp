// Registers, memory and theoretical occupancy on measurements. The simulated H100 has 64 warp slots an SM,
// and four partitions of 16,384 registers.
#include <cmath>

#include "scenario.hpp"

using namespace kprof;
using namespace scenario;

namespace {

void script_two_compiled_kernels() {
  simulator::script_resources("first", 168, 512, 736);  // Three warps a partition.
  simulator::script_resources("second", 40, 4096, 0);
  create_context();
}

void launch_two_compiled_kernels() {
  CUDA_OK(launch(Idle::second, 4, 256));
  CUDA_OK(launch(Idle::first, 8, 128));
  CUDA_OK(launch(Idle::second, 4, 256));
}

void check_two_compiled_kernels(const Record& m) {
  CHECK(m["registers"] == 168);
  CHECK(m["local_memory_per_thread"] == 736);
  CHECK(m["static_shared_memory"] == 4096);
  CHECK(m["theoretical_occupancy"] == 100.0 * 12 / 64);
  CHECK(m["launch__occupancy_limit_registers"] == 3);

  const Table kernels = m.table("kernels");
  CHECK(kernels.texts("kernel") == Names{"second()", "first()"});
  CHECK(kernels.texts("block") == Names{"256", "128"});
  CHECK(kernels.integers("launches") == std::vector<std::int64_t>{2, 1});
  CHECK(kernels.numbers("registers") == std::vector<double>{40, 168});
  CHECK(kernels.numbers("local_memory_per_thread") == std::vector<double>{0, 736});
  CHECK(kernels.numbers("theoretical_occupancy") == std::vector<double>{75, 18.75});
  CHECK(kernels.texts("limited_by") == Names{"registers", "registers"});
}

}  // namespace

TEST_CASE("a measurement has each kernel's compiler facts and the worst, in every mode [sim]") {
  script_two_compiled_kernels();
  for (const Mode mode : {Mode::ranges, Mode::kernels, Mode::timeline, Mode::source}) {
    INFO(std::string(to_string(mode)));
    Session session(Options().mode(mode));
    check_two_compiled_kernels(
        session.measure("m", launch_two_compiled_kernels, MeasureOptions().repeats(2)));
    check_two_compiled_kernels(Report::parse(to_string(session.report(), Format::json)).at("m"));
  }
}

TEST_CASE("compiler facts need no timed run, and count the launches of one pass [sim]") {
  script_two_compiled_kernels();
  Session session(Options().metrics("compute,local=2*local_memory_per_thread"));
  simulator::reset_calls();
  const Measurement m =
      session.measure("m", launch_two_compiled_kernels, MeasureOptions().repeats(2).timed(false));
  CHECK(m.passes() > 1);
  check_two_compiled_kernels(m);
  CHECK(m["local"] == 2 * 736);
  CHECK(simulator::direct_calls("cuFuncGetAttribute") <= 2 * 3);  // Three attributes, once for each kernel.
  CHECK_CONTAINS(to_string(m), "In one of its kernels, each thread uses 736 bytes of local memory");
  CHECK_CONTAINS(
      to_string(m),
      "first     128        168          736            512               0      18.8%  registers");
}

TEST_CASE("compiler facts need no counter permission [fault=no_permission]") {
  script_two_compiled_kernels();
  Session session;
  const Measurement m = session.measure("m", launch_two_compiled_kernels);
  CHECK_FALSE(m.get("instructions"));
  check_two_compiled_kernels(m);
}

TEST_CASE(
    "dynamic shared memory limits a measurement's occupancy, and its setup's kernels do not count [sim]") {
  script_two_compiled_kernels();
  Session session;
  const auto work = [] {
    CUDA_OK(cudaLaunchKernel(address(Idle::third), 1000, 32, nullptr, 40000, nullptr));
  };
  const Measurement m =
      session.measure("m", work, MeasureOptions().repeats(1).setup([] { run(Idle::first); }));
  CHECK(m["registers"] == 32);
  CHECK(m["dynamic_shared_memory"] == 40000);
  CHECK(m["theoretical_occupancy"] == 100.0 * 5 / 64);  // Five blocks of 41 kB fit in 228 KiB.
  CHECK_CONTAINS(to_string(m), "An SM holds 5 blocks, limited by shared memory.");
}

TEST_CASE("a graph's kernels give their registers, and no fact is made from only some kernels [sim]") {
  script_two_compiled_kernels();
  cudaStream_t stream = new_stream();
  cudaGraphExec_t graph = graph_of(2, stream);
  const auto work = [&] {
    run(Idle::second, 1, stream);
    CUDA_OK(cudaGraphLaunch(graph, stream));
  };
  Session session;
  const Measurement timed = session.measure("timed", work, MeasureOptions().repeats(2));
  CHECK(timed["registers"] == 168);
  CHECK(timed.table("kernels").integers("launches") == std::vector<std::int64_t>{1, 2});
  CHECK(std::isnan(timed.table("kernels").numbers("local_memory_per_thread").at(1)));
  CHECK_CONTAINS(error_of([&] { return timed["local_memory_per_thread"]; }), "such as a kernel of a graph");

  const Measurement untimed = session.measure("untimed", work, MeasureOptions().repeats(1).timed(false));
  CHECK_CONTAINS(error_of([&] { return untimed["registers"]; }), "in a graph only if it is timed");
}

TEST_CASE(
    "a measurement keeps its counters if the driver will not describe a kernel "
    "[fault=no_attributes_in_callback]") {
  create_context();
  Session session;
  const Measurement m = session.measure(
      "m", [] { run(Idle::first, 3); }, MeasureOptions().repeats(1));
  CHECK(warps(m) == 3);
  CHECK_FALSE(m.get("registers"));
  CHECK_FALSE(m.get("theoretical_occupancy"));
  CHECK_CONTAINS(diagnostic(session.report(), "call_failed"), "cuFuncGetAttribute");
}

TEST_CASE("a launch in kernels mode has its local memory, and a range is told where to find it [sim]") {
  script_two_compiled_kernels();
  Session session(Options().mode(Mode::kernels));
  Range range("range");
  run(Idle::first);
  range.end();
  const Report report = session.report();
  CHECK(report.at("first")["local_memory_per_thread"] == 736);
  const std::string advice = error_of([&] { return report.at("range")["registers"]; });
  CHECK_CONTAINS(advice, "Session::measure gives the registers");
  CHECK(advice.find("KPROF_METRICS") == std::string::npos);
}

TEST_CASE("compare notes a change in compiler facts, and gates it only on request [sim]") {
  script_two_compiled_kernels();
  Session session;
  const auto report_of = [&](const std::function<void()>& work) {
    session.measure("m", work, MeasureOptions().repeats(1));
    return session.take_report();
  };
  const Report lean = report_of([] { run(Idle::second); });
  const Report spilling = report_of([] { run(Idle::first); });
  const auto facts_only = CompareOptions().ignore("duration");
  const Comparison noted = compare(lean, spilling, facts_only);
  CHECK(noted.passed());
  CHECK_CONTAINS(to_string(noted), "m: registers 40 to 168; now uses 736 bytes of local memory;");
  CHECK_FALSE(
      compare(lean, spilling, CompareOptions(facts_only).tolerance("local_memory_per_thread", 0)).passed());
  CHECK_FALSE(
      compare(lean, spilling, CompareOptions(facts_only).tolerance("theoretical_occupancy", 0)).passed());
  CHECK(compare(spilling, lean, CompareOptions(facts_only).tolerance("theoretical_occupancy", 0)).passed());

  // `first` stays the worst, so only the table shows this change.
  const auto with_block = [&](unsigned threads) {
    return report_of([&] { run(Idle::first), static_cast<void>(launch(Idle::second, 1, threads)); });
  };
  const Report small_blocks = with_block(256);
  CHECK_CONTAINS(to_string(compare(small_blocks, with_block(1024), facts_only)),
                 "m: in second, theoretical occupancy 75.0% to 50.0%");
}
