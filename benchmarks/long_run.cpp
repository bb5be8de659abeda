// A long run on the simulator: what kprof repeats once it is warm, and what many measurements keep in memory.
#include <cuda.h>

#include "figures.hpp"
#include "kprof/kprof.hpp"
#include "nvidia/call.hpp"
#include "nvidia/driver.hpp"
#include "simulator/control.hpp"

int main() {
  simulator::record_events(false);
  kprof::Session session(kprof::Options().device(0));
  const kprof::nvidia::ScopedContext current(kprof::nvidia::retain_primary_context(0));
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  KPROF_DRIVER(cuModuleLoadData)
  (&module, ".version 6.3\n.target sm_75\n.address_size 64\n.visible .entry work() { ret; }\n");
  KPROF_DRIVER(cuModuleGetFunction)(&kernel, module, "work");
  const auto launch = [&](unsigned blocks) {
    KPROF_DRIVER(cuLaunchKernel)(kernel, blocks, 1U, 1U, 32U, 1U, 1U, 0U, nullptr, nullptr, nullptr);
  };

  for (unsigned step = 0; step <= 1000; ++step) {
    if (step == 1) simulator::reset_calls();
    KPROF_RANGE("step");
    KPROF_RANGE("attn");
    launch(8);
  }
  figures::print_none("Configs built in 1,000 warm steps", simulator::calls("cuptiProfilerHostInitialize"));
  figures::print_none("Enables in 1,000 warm steps", simulator::calls("cuptiRangeProfilerEnable"));
  figures::print_none("Catalogue queries in 1,000 warm steps",
                      simulator::calls("NVPW_MetricsEvaluator*") +
                          simulator::calls("cuptiProfilerHostGetBaseMetrics") +
                          simulator::calls("cuptiProfilerHostGetSubMetrics") +
                          simulator::calls("cuptiProfilerHostGetMetricProperties"));

  double memory_early = 0;
  for (unsigned n = 1; n <= 10'000; ++n) {
    session.measure(
        "sweep", [&] { launch(n); }, kprof::MeasureOptions().repeats(2).label("n", n));
    session.take_report();
    if (n == 1000) memory_early = figures::resident_megabytes();
  }
  figures::print_ratio("Memory after measuring 10,000 configurations, against after 1,000",
                       {figures::resident_megabytes(), memory_early}, "MB", 1.01);
}
