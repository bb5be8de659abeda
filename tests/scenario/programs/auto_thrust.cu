// Thrust and CUB, which ask the runtime about a kernel before they choose how to launch it. Each further
// header or algorithm adds seconds to the build.
#include <thrust/reduce.h>
#include <thrust/system/cuda/execution_policy.h>

#include <cub/device/device_reduce.cuh>

int main() {
  const int count = 1 << 20;
  int* values = nullptr;
  cudaMalloc(&values, count * sizeof(int));
  static_cast<void>(thrust::reduce(thrust::cuda::par, values, values + count));

  // The first call only gives the size of the scratch memory.
  void* scratch = nullptr;
  std::size_t bytes = 0;
  cub::DeviceReduce::Sum(scratch, bytes, values + 1, values, 100);
  cudaMalloc(&scratch, bytes);
  return cub::DeviceReduce::Sum(scratch, bytes, values + 1, values, 100);
}
