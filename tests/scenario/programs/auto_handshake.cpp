// Two kernels that wait for each other, in a profiler window that runs once. HANDSHAKE_EXTRA adds a launch.
#include <cuda_profiler_api.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "kernels.hpp"

int main() {
  void* memory = nullptr;
  cudaMalloc(&memory, 4 * sizeof(int));
  cudaMemset(memory, 0, 4 * sizeof(int));
  std::array<cudaStream_t, 2> streams{};
  for (cudaStream_t& stream : streams) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  scenario::load_handshake();
  cudaDeviceSynchronize();

  cudaProfilerStart();
  for (int side = 0; side < 2; ++side)
    scenario::launch_handshake(static_cast<int*>(memory), side, streams.at(side));
  if (std::getenv("HANDSHAKE_EXTRA") != nullptr) scenario::launch(scenario::Idle::first);
  cudaProfilerStop();

  std::array<int, 4> flags{};
  const cudaError_t result = cudaMemcpy(flags.data(), memory, sizeof flags, cudaMemcpyDeviceToHost);
  std::printf("met: %d\n", flags[2] & flags[3]);
  return result == cudaSuccess ? 0 : 1;
}
