#include "gpu_kernels.hpp"

__global__ void copy(const float4* from, float4* to) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  to[i] = from[i];
}

__global__ void multiply_add(float* out, float factor, int steps) {
  float value = factor;
  for (int step = 0; step < steps; ++step) value = __fmaf_rn(value, factor, factor);
  out[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

__device__ long long global_nanoseconds() {
  long long now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void spin(long long nanoseconds) {
  const long long end = global_nanoseconds() + nanoseconds;
  while (global_nanoseconds() < end) {
  }
}

__global__ void count(int* counter) {
  if (threadIdx.x == 0) atomicAdd(counter, 1);
}

__global__ void reverse(float* values) {
  __shared__ float staged[gpu::staged_bytes / sizeof(float)];
  staged[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}

// If the loop were unrolled, ptxas could replace the array with a chain of comparisons.
__global__ void look_up(float* values, int index) {
  float table[gpu::local_bytes / sizeof(float)];
#pragma unroll 1
  for (std::size_t i = 0; i < gpu::local_bytes / sizeof(float); ++i) table[i] = values[i];
  values[threadIdx.x] = table[index];
}

namespace gpu {

cudaError_t launch_copy(const void* from, void* to, std::size_t bytes) {
  const auto blocks = static_cast<unsigned>(bytes / sizeof(float4) / block_threads);
  copy<<<blocks, block_threads>>>(static_cast<const float4*>(from), static_cast<float4*>(to));
  return cudaGetLastError();
}

cudaError_t launch_multiply_add(float* out, int blocks, int steps) {
  multiply_add<<<blocks, block_threads>>>(out, 0.5F, steps);
  return cudaGetLastError();
}

cudaError_t launch_spin(std::chrono::nanoseconds time, cudaStream_t stream, int blocks) {
  spin<<<blocks, 32, 0, stream>>>(time.count());
  return cudaGetLastError();
}

cudaError_t launch_count(int* counter, cudaStream_t stream) {
  count<<<1, 32, 0, stream>>>(counter);
  return cudaGetLastError();
}

cudaError_t launch_reverse(float* values) {
  reverse<<<1, block_threads>>>(values);
  return cudaGetLastError();
}

cudaError_t reverse_attributes(cudaFuncAttributes* attributes) {
  return cudaFuncGetAttributes(attributes, reverse);
}

cudaError_t launch_look_up(float* values, cudaStream_t stream) {
  look_up<<<1, block_threads, 0, stream>>>(values, 1);
  return cudaGetLastError();
}

cudaError_t look_up_blocks_per_sm(int* blocks) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, look_up, block_threads, 0);
}

}  // namespace gpu
