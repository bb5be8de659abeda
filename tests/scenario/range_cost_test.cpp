// What ranges cost in calls and bytes, by the simulator's count.
#include "scenario.hpp"

using namespace kprof;
using namespace scenario;

namespace {

constexpr double overview_row_bytes = 103'500;

struct Clearing {
  double bytes = 0;
  double largest = 0;
};

Clearing images_cleared() {
  Clearing all;
  for (const auto& event : simulator::events("clear")) {
    all.bytes += std::stod(event.detail);
    all.largest = std::max(all.largest, std::stod(event.detail));
  }
  return all;
}

// Steps of `inner` ranges each. Returns how many ranges that makes.
int run_steps(int steps, int inner) {
  for (int step = 0; step < steps; ++step) {
    KPROF_RANGE("step");
    run(Idle::first);
    for (int i = 0; i < inner; ++i) {
      KPROF_RANGE("inner");
      run(Idle::second);
    }
  }
  return steps * (1 + inner);
}

}  // namespace

TEST_CASE("a range clears at most four rows, and the image stays under 8 MB [sim]") {
  create_context();
  for (const char* output : {"/dev/null", ""}) {
    for (const int inner : {0, 3, 499}) {
      CAPTURE(inner);
      Session session(*output != '\0' ? Options().output(output) : Options());
      simulator::clear_events();
      const int ranges = run_steps(500 / (1 + inner), inner);
      CHECK(images_cleared().bytes / ranges <= 4 * overview_row_bytes);
      CHECK(images_cleared().largest < 8e6);
      CHECK(warps(session.report().find_all("step").back()) == 1 + inner);
    }
  }
}

TEST_CASE("an image that grew for one long range shrinks again for short ones [sim]") {
  create_context();
  Session session;
  run_steps(1, 200);
  run_steps(100, 0);
  simulator::clear_events();
  run_steps(10, 0);
  CHECK(images_cleared().largest <= 4 * overview_row_bytes);
}

TEST_CASE("a measurement of many passes clears a small image, unless it needs a large one [sim]") {
  create_context();
  Session session(Options().metrics("basic"));
  const auto options = MeasureOptions().repeats(2).timed(false);
  CHECK(warps(session.measure(
            "few", [] { run_steps(1, 2); }, options)) == 3);
  CHECK(images_cleared().largest < 16e6);
  CHECK(warps(session.measure(
            "many", [] { run_steps(1, 40); }, options)) == 41);
  CHECK(session.report().find_all("many/step/inner").size() == 40);
  CHECK(session.report().diagnostics().empty());
}

TEST_CASE(
    "where reading is slow, ranges are read in batches and each stays exact [device=h100+h100] "
    "[fault=slow_start]") {
  create_context();
  Session session(Options().output("/dev/null"));
  for (unsigned i = 0; i < 400; ++i) {
    run(Idle::third, 1000);
    KPROF_RANGE("short");
    run(Idle::first, 1 + i);
  }
  CHECK(simulator::calls("cuptiRangeProfilerStart") < 200);
  // The profiler that stays started between ranges does not keep tracing from another GPU.
  CUDA_OK(cudaSetDevice(1));
  CHECK(session.measure("timed", [] { run(Idle::first); })["kernel_time"] > 0);

  const Report report = session.report();
  const auto ranges = report.find_all("short");
  REQUIRE(ranges.size() == 400);
  for (unsigned i = 0; i < ranges.size(); ++i) CHECK(warps(ranges[i]) == 1 + i);
  CHECK_CONTAINS(diagnostic(report, "reading_in_batches"), "KPROF_READ_EACH_RANGE");
}
