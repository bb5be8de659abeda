// Kernels whose resources the tests of `kprof inspect` know. A larger EXTRA makes `tile<16>` spill.
#ifndef EXTRA
#define EXTRA 0
#endif

extern "C" __global__ void plain(float* data) { data[threadIdx.x] *= 2; }

__global__ void staged(float* data) {
  __shared__ float stage[3000];
  stage[threadIdx.x] = data[0];
  __syncthreads();
  data[1] = stage[threadIdx.x + 5];
}

// With this in the module, cuobjdump counts the driver's kilobyte in every kernel from sm_90 on.
__global__ void dynamic(float* data) {
  extern __shared__ float given[];
  given[threadIdx.x] = data[0];
  __syncthreads();
  data[1] = given[threadIdx.x + 5];
}

__device__ __attribute__((noinline)) float pick(const float* data, int index) {
  float copy[40];
  for (int i = 0; i < 40; ++i) copy[i] = data[i];
  return copy[index];
}

__global__ void indexed(float* data, int index) { data[0] = pick(data, index); }

// The linker cannot bound its stack.
__device__ __attribute__((noinline)) int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__global__ void recursive(int* data) { data[0] = fibonacci(data[1]); }

namespace {

template <int Size>
__global__ void __launch_bounds__(1024) tile(float* data, int steps) {
  constexpr int count = Size == 16 ? Size + EXTRA : Size;
  float sums[count];
#pragma unroll
  for (int i = 0; i < count; ++i) sums[i] = data[i * steps];
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
#pragma unroll
    for (int i = 0; i < count; ++i) sums[i] = sums[i] * sums[(i + 1) % count] + data[step];
  }
#pragma unroll
  for (int i = 0; i < count; ++i) data[i * steps] = sums[i];
}

}  // namespace

int main(int argc, char** /*argv*/) {
  tile<4><<<1, 1>>>(nullptr, argc);
  tile<16><<<1, 1>>>(nullptr, argc);
#if EXTRA > 0
  tile<8><<<1, 1>>>(nullptr, argc);
#endif
}
