// Kernels whose line tables the tests read. They are never run.
// The tests find a line by the word in the comment at its end.

#include "inlined.cuh"

__device__ __attribute__((noinline)) float apart(float x, const float* from) {
  return x * innermost(from, static_cast<int>(x));  // apart
}

extern "C" __global__ void nested(const float* from, float* to) {
  to[threadIdx.x] = middle(from, static_cast<int>(threadIdx.x));  // nested
}

extern "C" __global__ void calling(const float* from, float* to) {
  to[threadIdx.x] = apart(from[0], from) + apart(from[1], to);  // calling
}

extern "C" __global__ void intrinsics(const double* from, double* to, int* total) {
  const int next = __shfl_down_sync(0xffffffff, static_cast<int>(threadIdx.x), 1);  // shuffle
  atomicAdd(total, next);                                                           // atomic
  to[threadIdx.x] = from[0] / from[next];                                           // division
}

template <int Steps>
__global__ void templated(float* values) {
  values[threadIdx.x] = polynomial<Steps>(values[threadIdx.x]);  // templated
}
template __global__ void templated<2>(float*);
template __global__ void templated<9>(float*);
