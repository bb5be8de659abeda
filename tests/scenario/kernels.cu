#include "kernels.hpp"

__global__ void first() {}
__global__ void second() {}
__global__ void third() {}
__global__ void ncclDevKernel_AllReduce() {}

namespace nn {
template <int Size>
__global__ void tile() {}
}  // namespace nn

__global__ void increment(int* counter) {
  if (threadIdx.x == 0) ++*counter;
}

__global__ void handshake(volatile int* flags, int side) {
  if (threadIdx.x != 0) return;
  flags[side] = 1;
  __threadfence();
  const long long deadline = clock64() + 2'000'000'000;
  while (flags[1 - side] == 0 && clock64() < deadline) {
  }
  flags[2 + side] = flags[1 - side];
}

namespace scenario {
namespace {

using IdleKernel = void (*)();

IdleKernel function(Idle kernel) {
  const IdleKernel all[] = {first, second, third, nn::tile<32>, nn::tile<64>, ncclDevKernel_AllReduce};
  return all[static_cast<int>(kernel)];
}

}  // namespace

const void* address(Idle kernel) { return reinterpret_cast<const void*>(function(kernel)); }

cudaError_t launch(Idle kernel, dim3 grid, dim3 block, cudaStream_t stream) {
  function(kernel)<<<grid, block, 0, stream>>>();
  return cudaGetLastError();
}

cudaError_t launch_increment(int* counter) {
  increment<<<1, 32>>>(counter);
  return cudaGetLastError();
}

cudaError_t launch_handshake(int* flags, int side, cudaStream_t stream) {
  handshake<<<1, 32, 0, stream>>>(flags, side);
  return cudaGetLastError();
}

cudaError_t load_handshake() {
  cudaFuncAttributes attributes;
  return cudaFuncGetAttributes(&attributes, handshake);
}

cudaError_t launch_fault() { return launch_increment(nullptr); }

}  // namespace scenario
