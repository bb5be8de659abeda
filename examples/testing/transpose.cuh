// Two transposes of an n x n matrix, n a multiple of 32. Both go through a tile in shared memory, so that
// their global loads and stores are coalesced. They differ in one column of padding.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>

constexpr int tile_side = 32;
constexpr int rows_at_once = 8;

template <int padding>
__device__ void transpose_tile(const float* in, float* out, int n) {
  __shared__ float tile[tile_side][tile_side + padding];
  const std::size_t left = blockIdx.x * tile_side;
  const std::size_t top = blockIdx.y * tile_side;
  for (int row = threadIdx.y; row < tile_side; row += rows_at_once) {
    tile[row][threadIdx.x] = in[(top + row) * n + left + threadIdx.x];
  }
  __syncthreads();
  // A warp reads a column of the tile. With no padding, all 32 of its words lie in one bank.
  for (int row = threadIdx.y; row < tile_side; row += rows_at_once) {
    out[(left + row) * n + top + threadIdx.x] = tile[threadIdx.x][row];
  }
}

// Named as in Nsight Compute's sample of the same problem, so that the two can be compared.
__global__ void transposeCoalesced(const float* in, float* out, int n) { transpose_tile<0>(in, out, n); }
__global__ void transposeNoBankConflicts(const float* in, float* out, int n) {
  transpose_tile<1>(in, out, n);
}

/// A matrix and room for its transpose.
class Transposer {
 public:
  explicit Transposer(int n) : n_(n) {
    cudaMalloc(&in_, bytes());
    cudaMalloc(&out_, bytes());
  }
  ~Transposer() {
    cudaFree(in_);
    cudaFree(out_);
  }
  Transposer(const Transposer&) = delete;
  Transposer& operator=(const Transposer&) = delete;

  std::size_t bytes() const { return sizeof(float) * n_ * n_; }
  void with_conflicts() const { transposeCoalesced<<<grid(), block()>>>(in_, out_, n_); }
  void padded() const { transposeNoBankConflicts<<<grid(), block()>>>(in_, out_, n_); }

 private:
  dim3 grid() const { return dim3(n_ / tile_side, n_ / tile_side); }
  static dim3 block() { return dim3(tile_side, rows_at_once); }

  int n_;
  float* in_ = nullptr;
  float* out_ = nullptr;
};
