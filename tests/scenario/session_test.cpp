#include <cuda_profiler_api.h>

#include <cstdlib>
#include <locale>
#include <sstream>

#include "scenario.hpp"

using namespace kprof;
using namespace scenario;

namespace {

Report nested_work(const Options& options = {}) {
  Session session(options);
  for (int i = 0; i < 2; ++i) {
    KPROF_RANGE("outer");
    run(Idle::first, 2);
    KPROF_RANGE("inner");
    run(Idle::second, 3);
  }
  session.stop();
  return session.report();
}

}  // namespace

TEST_CASE("one session at a time, any number in a row") {
  create_context();
  for (const Mode mode : {Mode::ranges, Mode::kernels, Mode::timeline, Mode::ranges}) {
    CHECK(nested_work(Options().mode(mode)).find_all("outer").size() == 2);
  }
  const Session running;
  CHECK_ERROR(Session(), "already running");
}

TEST_CASE("no format depends on the locale") {
  struct German : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\1"; }
  };
  create_context();
  const std::array reports{nested_work(Options().mode(Mode::kernels)),
                           nested_work(Options().mode(Mode::timeline))};
  const auto every_format = [&] {
    std::ostringstream out;
    for (const Report& report : reports) {
      for (const char* format : {"text", "table", "details", "markdown", "csv", "json", "html"})
        write(out, report, parse_format(format));
      out << Report::parse(to_string(report, Format::json)) << to_string(compare(report, report));
    }
    write(out, reports[1], Format::trace);
    return out.str();
  };
  const std::string classic = every_format();
  std::locale::global(std::locale(std::locale::classic(), new German));
  REQUIRE((std::ostringstream() << 12.5).str() == "1.2,5");
  CHECK(every_format() == classic);
}

TEST_CASE("a range filter that matches nothing says what it saw") {
  create_context();
  CHECK_CONTAINS(diagnostic(nested_work(Options().ranges("iner")), "no_range_matched"), "inner");
}

TEST_CASE("a mistake in the options throws from the constructor") {
  CHECK_ERROR(Session(Options().metrics("dram__byte.sum")), "did you mean \"dram__bytes.sum\"");
  CHECK_ERROR(Session(Options().filter("gemm")), "cannot apply in ranges mode");
  CHECK_ERROR(Session(Options().mode(Mode::kernels).replay(Replay::loop)), "cannot apply in kernels mode");
  CHECK_ERROR(Session(Options().output("/proc/version/report.json")), "/proc/version");
  create_context();
  CHECK(nested_work().records().size() == 4);
}

TEST_CASE("a metric that this chip lacks throws as soon as the GPU is known [device=rtx5090]") {
  const Options options = Options().metrics("dram__bytes_read.sum");
  {
    Session session(options);
    {
      KPROF_RANGE("work");
      run(Idle::first);
    }
    CHECK_ERROR(session.report(), "GB202");
  }
  CHECK_ERROR(Session{options}, "GB202");
}

TEST_CASE("a session does not initialise CUDA [sim]") {
  Session session;
  { KPROF_RANGE("before CUDA"); }
  session.stop();
  CHECK(simulator::calls("cuInit") == 0);
}

TEST_CASE("variables fill what the code left unset, but never the mode") {
  create_context();
  setenv("KPROF_MODE", "timeline", 1);
  setenv("KPROF_KERNEL", "first", 1);
  setenv("KPROF_RANGE", "inner", 1);
  setenv("KPROF_METRICS", "sm__ctas_launched.sum", 1);
  setenv("KPROF_LABELS", "commit=abc,host=variable", 1);
  const Report report = nested_work(Options().label("host", "code"));
  CHECK(report.run().mode == Mode::ranges);
  CHECK(report.run().labels == Labels{{"commit", "abc"}, {"host", "code"}});
  REQUIRE(report.records().size() == 2);
  CHECK(report.records()[0]["sm__ctas_launched.sum"] == 3);
  CHECK_CONTAINS(diagnostic(report, "unused_option"), "kernel filter");
  CHECK_FALSE(nested_work(Options().metrics("overview")).records().at(0).get("sm__ctas_launched.sum"));

  setenv("KPROF_FROM_START", "perhaps", 1);
  CHECK_ERROR(Session(), "KPROF_FROM_START: from_start cannot be \"perhaps\"");
}

TEST_CASE("a session that measured nothing says why, and what to set") {
  create_context();
  Session session;
  run(Idle::first);
  const std::string said = diagnostic(session.report(), "nothing_measured");
  CHECK_CONTAINS(said, "saw 1 launch");
  CHECK_CONTAINS(said, "KPROF_MODE=kernels");
}

TEST_CASE("require_counters turns trouble in the environment into an exception [sim]") {
  create_context();
  const Options strict = Options().require_counters();
  for (const auto& [fault, cause] : {std::pair{"no_permission", "NVreg_RestrictProfilingToAdminUsers"},
                                     {"counters_busy", "dcgmi"},
                                     {"unsupported_gpu", "architecture"}}) {
    simulator::set_fault(fault);
    CHECK_ERROR(Session{strict}, cause);
    simulator::clear_faults();
  }
  CHECK(nested_work(strict).records().size() == 4);
}

TEST_CASE("if CUPTI will not start again after its last pass, it is enabled anew [fault=no_restart]") {
  create_context();
  const Report report = nested_work();
  const auto outers = report.find_all("outer");
  REQUIRE(outers.size() == 2);
  for (const Record& outer : outers) CHECK(warps(outer) == 5);
  CHECK_CONTAINS(diagnostic(report, "no_rewind"), "cuptiRangeProfilerStart");

  Session session(Options().metrics("basic"));
  CHECK(warps(session.measure("repeated", [] { run(Idle::first, 4); })) == 4);
}

TEST_CASE("if NVPERF will not add ranges up, a parent keeps only what is additive [fault=no_combiner]") {
  create_context();
  const Report report = nested_work();
  const Record outer = report.find_all("outer").at(0);
  CHECK(status(outer) == "incomplete");
  CHECK(warps(outer) == 5);
  CHECK_ERROR(outer["occupancy"], "could not be added up");
  CHECK(report.find_all("inner").at(0)["occupancy"] > 0);
}

TEST_CASE(
    "if CUPTI will not push inside a callback, a window falls back to times [fault=no_push_in_callback]") {
  create_context();
  Session session;
  CUDA_OK(cudaProfilerStart());
  run(Idle::first);
  CUDA_OK(cudaProfilerStop());
  const Record window = session.report().at("profiler");
  CHECK(window["kernel_time"] > 0);
  CHECK_ERROR(window["warps_launched"], "cuptiRangeProfilerPushRange");
}

TEST_CASE("if a kernel's attributes cannot be read, its counters stay [fault=no_attributes_in_callback]") {
  create_context();
  const Record second = nested_work(Options().mode(Mode::kernels)).find_all("second").at(0);
  CHECK(status(second) == "incomplete");
  CHECK(warps(second) == 3);
  CHECK(second["launch__grid_size"] == 3);
  CHECK_FALSE(second.get("registers"));
}
