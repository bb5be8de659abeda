// What kprof and Nsight Compute both profile. `agree`: two long kernels of known work. `many`: 1,000 short
// ones. `open_at_exit`: a profiler window of three warps that is never closed.
#include <cuda_profiler_api.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "gpu_kernels.hpp"
#include "kernels.hpp"

namespace {

void require(cudaError_t result) {
  if (result == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorName(result));
  std::exit(EXIT_FAILURE);
}

float* allocate(std::size_t bytes) {
  void* memory = nullptr;
  require(cudaMalloc(&memory, bytes));
  return static_cast<float*>(memory);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view variant = argc == 2 ? argv[1] : "";
  if (variant == "agree") {
    constexpr std::size_t bytes = 512 << 20;  // far more than L2, so that what it held hardly matters
    float* const out = allocate(bytes);
    require(gpu::launch_multiply_add(out, 1024, 1 << 16));
    require(gpu::launch_copy(allocate(bytes), out, bytes));
  } else if (variant == "many") {
    float* const out = allocate(std::size_t{1024} * gpu::block_threads * sizeof(float));
    for (int i = 0; i < 1000; ++i) require(gpu::launch_multiply_add(out, 1024, 1000));
  } else if (variant == "open_at_exit") {
    require(cudaProfilerStart());
    require(scenario::launch(scenario::Idle::first, 3));
    return EXIT_SUCCESS;
  } else {
    std::fputs("usage: gpu_workload agree|many|open_at_exit\n", stderr);
    return 2;
  }
  require(cudaDeviceSynchronize());
}
