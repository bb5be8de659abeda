// The second file of lines.cu. The tests find a line by the word in the comment at its end.
#pragma once

__device__ __forceinline__ float innermost(const float* from, int i) {
  return from[i * 33];  // innermost
}

__device__ __forceinline__ float middle(const float* from, int i) {
  const float first = innermost(from, i);  // middle
  return first * innermost(from, i + 7);
}

template <int Steps>
__device__ float polynomial(float x) {
  float sum = 1;
#pragma unroll
  for (int step = 1; step <= Steps; ++step) sum = sum * x + static_cast<float>(step);  // polynomial
  return sum;
}
