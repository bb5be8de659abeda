// A program for the kit to profile from outside. Its argument picks the work:
//   agree          two long kernels of known work
//   many           1,000 short kernels
//   window         a profiler window of three warps, and an exit right after it
//   open_at_exit   a profiler window of three warps that is never closed
//   signal         the same, ended by a signal handler that calls exit
//   fork           a child with a window of three warps, and then the parent with one of five
#include <cuda_profiler_api.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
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

int run_window(unsigned warps) {
  require(cudaProfilerStart());
  require(scenario::launch(scenario::Idle::first, warps));
  require(cudaProfilerStop());
  return EXIT_SUCCESS;
}

// As a pre-fork server does, it forks before any CUDA call. The two take turns, since a GPU has one set of
// counters.
int run_child_then_parent() {
  const pid_t child = fork();
  if (child == 0) return run_window(3);
  int status = 0;
  if (child > 0 && waitpid(child, &status, 0) == child && status == 0) return run_window(5);
  std::fprintf(stderr, "the child failed, with wait status %d\n", status);
  return EXIT_FAILURE;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view variant = argc == 2 ? argv[1] : "";
  if (variant == "window") return run_window(3);
  if (variant == "fork") return run_child_then_parent();
  if (variant == "agree") {
    constexpr std::size_t bytes = 512 << 20;  // far more than L2, so that what it held hardly matters
    float* const out = allocate(bytes);
    require(gpu::launch_multiply_add(out, 1024, 1 << 16));
    require(gpu::launch_copy(allocate(bytes), out, bytes));
  } else if (variant == "many") {
    float* const out = allocate(std::size_t{1024} * gpu::block_threads * sizeof(float));
    for (int i = 0; i < 1000; ++i) require(gpu::launch_multiply_add(out, 1024, 1000));
  } else if (variant == "open_at_exit" || variant == "signal") {
    require(cudaProfilerStart());
    require(scenario::launch(scenario::Idle::first, 3));
    if (variant == "signal") {
      std::signal(SIGTERM, [](int) { std::exit(EXIT_SUCCESS); });
      std::raise(SIGTERM);
    }
    return EXIT_SUCCESS;
  } else {
    std::fputs("usage: gpu_workload agree|many|window|open_at_exit|signal|fork\n", stderr);
    return 2;
  }
  require(cudaDeviceSynchronize());
}
