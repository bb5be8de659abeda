// A Google Benchmark sweep with GPU counters beside its times. Try --benchmark_format=json.

#include <kprof/benchmark.hpp>

#include "transpose.cuh"

static void transpose(benchmark::State& state) {
  const int n = static_cast<int>(state.range(0));
  const Transposer matrix(n);
  const auto launch = [&] { matrix.padded(); };
  for (auto _ : state) {
    launch();
    cudaDeviceSynchronize();
  }
  kprof::add_counters(state, {"warps_launched", "instructions", "dram_bytes", "kernel_time"}, launch,
                      kprof::MeasureOptions().label("n", n));
}

BENCHMARK(transpose)->RangeMultiplier(4)->Range(256, 4096)->UseRealTime()->Unit(benchmark::kMicrosecond);

BENCHMARK_MAIN();
