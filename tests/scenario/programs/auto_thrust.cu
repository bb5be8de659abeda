// Thrust and CUB, which ask the runtime about a kernel before they choose how to launch it.
#include <thrust/device_vector.h>
#include <thrust/reduce.h>

#include <cub/device/device_reduce.cuh>

int main() {
  const int count = 1 << 20;
  thrust::device_vector<int> values(count, 1);
  static_cast<void>(thrust::reduce(values.begin(), values.end()));

  // The first call only gives the size of the scratch memory.
  int* data = thrust::raw_pointer_cast(values.data());
  std::size_t bytes = 0;
  cub::DeviceReduce::Sum(nullptr, bytes, data + 1, data, 100);
  thrust::device_vector<char> scratch(bytes);
  return cub::DeviceReduce::Sum(thrust::raw_pointer_cast(scratch.data()), bytes, data + 1, data, 100);
}
