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

TEST_CASE("the profiler is not enabled anew under a checkpoint, nor on a context that is ending [sim]") {
  create_context();
  Session session;
  const auto enables_after = [](const std::string& kind) {
    const auto events = simulator::events();
    const auto from =
        std::find_if(events.begin(), events.end(), [&](auto& event) { return event.kind == kind; });
    REQUIRE(from != events.end());
    return std::count_if(from, events.end(), [](auto& event) { return event.kind == "enable"; });
  };
  const auto options = MeasureOptions().repeats(3).restore_memory().timed(false);
  CHECK(warps(session.measure(
            "restored", [] { run_steps(1, 4); }, options)) == 5);
  CHECK(enables_after("save") == 0);

  const Range outer("outer");
  const Range middle("middle");
  const Range inner("inner");
  run(Idle::first);
  simulator::clear_events();
  CUDA_OK(cudaDeviceReset());
  CHECK(enables_after("pop") == 0);
}

namespace {

// Enough ranges for reading to change to batches, and then some that have not been read.
std::size_t leave_ranges_unread() {
  std::size_t ranges = 0;
  for (int unread = 0; unread < 4; ++ranges) {
    const auto decodes = simulator::calls("cuptiRangeProfilerDecodeData");
    run_steps(1, 0);
    unread = simulator::calls("cuptiRangeProfilerDecodeData") == decodes ? unread + 1 : 0;
  }
  return ranges;
}

}  // namespace

TEST_CASE("ranges that wait in a batch are read before a capture begins [fault=slow_start]") {
  create_context();
  cudaStream_t stream = new_stream();
  Session session;
  const std::size_t ranges = leave_ranges_unread();
  CUDA_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  session.stop();
  instantiate(stream);
  const auto steps = session.report().find_all("step");
  REQUIRE(steps.size() == ranges);
  CHECK(warps(steps.back()) == 1);
}

TEST_CASE("a kernel's fault is not blamed on ranges that wait in a batch [fault=slow_start]") {
  create_context();
  Session session;
  leave_ranges_unread();
  {
    KPROF_RANGE("culprit");
    simulator::fault_next_kernel();
    launch_fault();
  }
  const Report report = session.report();
  CHECK(status(report.at("culprit")) == "launch_failed");
  CHECK(status(report.find_all("step").back()) == "unavailable");
  CHECK_CONTAINS(report.find_all("step").back().reason(), "a later kernel faulted");
}
