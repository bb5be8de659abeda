#include <cuda_profiler_api.h>

#include "driver.hpp"
#include "scenario.hpp"

using namespace kprof;
using namespace scenario;

namespace {

void start_window(bool by_driver) {
  if (by_driver) driver_function<CUresult()>("cuProfilerStart")();
  if (!by_driver) CUDA_OK(cudaProfilerStart());
}

void stop_window(bool by_driver) {
  if (by_driver) driver_function<CUresult()>("cuProfilerStop")();
  if (!by_driver) CUDA_OK(cudaProfilerStop());
}

}  // namespace

TEST_CASE("every mix of the runtime's and the driver's calls gives one window") {
  create_context();
  for (int mix = 0; mix < 4; ++mix) {
    Session session;
    run(Idle::first, 100);
    stop_window(false);
    start_window((mix & 1) != 0);
    run(Idle::second, 2);
    start_window((mix & 2) != 0);  // a second start does not nest
    run(Idle::second, 3);
    stop_window((mix & 2) != 0);
    run(Idle::first, 100);
    CHECK(warps(session.report().at("profiler")) == 5);
  }
}

TEST_CASE("with from_start off, nothing outside a window is measured") {
  create_context();
  for (const Mode mode : {Mode::ranges, Mode::kernels, Mode::timeline}) {
    Session session(Options().mode(mode).from_start(false));
    for (unsigned step = 1; step <= 3; ++step) {
      if (step == 2) start_window(false);
      {
        KPROF_RANGE("step");
        run(Idle::first, step);
      }
      if (step == 1) CHECK_CONTAINS(diagnostic(session.report(), "nothing_measured"), "cudaProfilerStart");
      stop_window(false);
    }
    const Report report = session.report();
    CHECK(report.at("step").kernels().at(0).grid.x == 2);
    CHECK(report.at("profiler").selected_launches() == 1);
    CHECK(report.records().size() == (mode == Mode::ranges ? 2 : 3));
    CHECK(diagnostic(report, "nothing_measured").empty());
  }
}

TEST_CASE("a window with no launch is empty") {
  Session session;
  start_window(false);
  stop_window(false);
  CHECK(status(session.report().at("profiler")) == "empty");
}

TEST_CASE("a window has a record for each GPU that works in it [device=h100+a100]") {
  Session session;
  start_window(false);
  for (int device = 0; device < 2; ++device) {
    CUDA_OK(cudaSetDevice(device));
    run(Idle::first, 3 + device);
  }
  stop_window(false);
  const auto windows = session.report().find_all("profiler");
  REQUIRE(windows.size() == 2);
  for (const Record& window : windows) CHECK(warps(window) == 3 + window.device().value_or(-1));
}
