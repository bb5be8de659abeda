// Benchmarks that share a function and have no labels. Each launches its own number of warps.
#include "kernels.hpp"
#include "kprof/benchmark.hpp"

namespace {

void warps(benchmark::State& state, std::int64_t count) {
  while (state.KeepRunning()) benchmark::ClobberMemory();
  kprof::add_counters(
      state, {"warps_launched"}, [&] { scenario::launch(scenario::Idle::first, count); },
      kprof::MeasureOptions().repeats(1).timed(false));
}

void warps_by_argument(benchmark::State& state) { warps(state, state.range(0)); }

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  BENCHMARK(warps_by_argument)->Arg(2)->Arg(3);
  // Their iterations rise from one, as those of a single benchmark do.
  BENCHMARK(warps_by_argument)->Arg(5)->Iterations(1);
  BENCHMARK(warps_by_argument)->Arg(7)->Iterations(10);
  BENCHMARK_CAPTURE(warps, eleven, 11);
  BENCHMARK_CAPTURE(warps, thirteen, 13);
  benchmark::RunSpecifiedBenchmarks();
}
