// A stall lands on the instruction that waits for a value, so each faulty line also uses its own result.
#include "gpu_kernels.hpp"

constexpr unsigned planted_threads = gpu::planted_blocks * gpu::block_threads;

__global__ void strided_load(const float* in, float* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (unsigned step = 0; step < 8; ++step) {
    const unsigned strided = (i * 32 + step * 8) % (planted_threads * 8);
    sum += in[strided];
  }
  out[i] = sum;
}
constexpr int strided_load_line = __LINE__ - 4;

__global__ void bank_conflict(const float* in, float* out) {
  __shared__ volatile float tile[32 * 32];
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = in[i];
  for (unsigned cell = threadIdx.x; cell < 32 * 32; cell += gpu::block_threads) tile[cell] = sum;
  __syncthreads();
  const unsigned row = threadIdx.x % 32 * 32;
#pragma unroll
  for (unsigned column = 0; column < 32; ++column) {
    sum += tile[row + column];
  }
  out[i] = sum;
}
constexpr int bank_conflict_line = __LINE__ - 4;

__global__ void fp64_division(const float* in, float* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  double value = 1.5 + fabsf(in[i]);
  for (int step = 0; step < 64; ++step) {
    value = 3.0 / value;
  }
  out[i] = static_cast<float>(value);
}
constexpr int fp64_division_line = __LINE__ - 4;

namespace gpu {

cudaError_t launch_planted(PlantedFault fault, const float* in, float* out) {
  auto* kernel = fault == PlantedFault::strided_load    ? strided_load
                 : fault == PlantedFault::bank_conflict ? bank_conflict
                                                        : fp64_division;
  kernel<<<planted_blocks, block_threads>>>(in, out);
  return cudaGetLastError();
}

int planted_line(PlantedFault fault) {
  if (fault == PlantedFault::strided_load) return strided_load_line;
  return fault == PlantedFault::bank_conflict ? bank_conflict_line : fp64_division_line;
}

}  // namespace gpu
