// Scaled dot-product attention, softmax(Q K^T / sqrt(d)) V, measured by nested ranges. `./dev demo` runs it.
//
// While one stream computes the scores, another transposes V. Both kernels are in one range, so they still
// overlap, and the range gives the counters of the two together.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <random>
#include <string>
#include <vector>

#include <kprof/kprof.hpp>

namespace {

constexpr int tokens = 1024;
constexpr int depth = 64;
constexpr int tile = 16;
constexpr int warp = 32;

// c = scale * a * transpose(b), where the rows of both a and b have `inner` elements.
__global__ void multiply(const float* a, const float* b, float* c, int inner, float scale) {
  __shared__ float a_tile[tile][tile];
  __shared__ float b_tile[tile][tile + 1];  // The padding spreads a column over all the banks.
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  float sum = 0;
  for (int start = 0; start < inner; start += tile) {
    a_tile[y][x] = a[(blockIdx.y * tile + y) * inner + start + x];
    b_tile[y][x] = b[(blockIdx.x * tile + y) * inner + start + x];
    __syncthreads();
    for (int i = 0; i < tile; ++i) sum += a_tile[y][i] * b_tile[x][i];
    __syncthreads();
  }
  c[((blockIdx.y * tile + y) * gridDim.x + blockIdx.x) * tile + x] = scale * sum;
}

__global__ void transpose(const float* in, float* out) {
  const unsigned token = blockIdx.y * tile + threadIdx.y;
  const unsigned feature = blockIdx.x * tile + threadIdx.x;
  out[feature * tokens + token] = in[token * depth + feature];
}

// One warp a row.
__global__ void softmax(float* scores) {
  float* row = scores + std::size_t{blockIdx.x} * tokens;
  float largest = -INFINITY;
  for (unsigned i = threadIdx.x; i < tokens; i += warp) largest = fmaxf(largest, row[i]);
  for (int lanes = warp / 2; lanes > 0; lanes /= 2)
    largest = fmaxf(largest, __shfl_xor_sync(~0U, largest, lanes));
  float sum = 0;
  for (unsigned i = threadIdx.x; i < tokens; i += warp) sum += expf(row[i] - largest);
  for (int lanes = warp / 2; lanes > 0; lanes /= 2) sum += __shfl_xor_sync(~0U, sum, lanes);
  for (unsigned i = threadIdx.x; i < tokens; i += warp) row[i] = expf(row[i] - largest) / sum;
}

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::cerr << "CUDA failed: " << cudaGetErrorString(status) << '\n';
  std::exit(1);
}

struct Matrix {
  Matrix(std::size_t rows, std::size_t columns) : host(rows * columns) {
    check(cudaMalloc(&device, bytes()));
  }
  ~Matrix() { cudaFree(device); }
  Matrix(const Matrix&) = delete;
  Matrix& operator=(const Matrix&) = delete;

  void randomise(std::mt19937& random) {
    std::normal_distribution<float> normal;
    for (float& value : host) value = normal(random);
    check(cudaMemcpy(device, host.data(), bytes(), cudaMemcpyHostToDevice));
  }
  void download() { check(cudaMemcpy(host.data(), device, bytes(), cudaMemcpyDeviceToHost)); }
  [[nodiscard]] std::size_t bytes() const { return host.size() * sizeof(float); }

  std::vector<float> host;
  float* device = nullptr;
};

// The largest difference between `out` and the same attention computed on the CPU.
double largest_error(const Matrix& q, const Matrix& k, const Matrix& v, const Matrix& out) {
  double error = 0;
  for (int row = 0; row < tokens; ++row) {
    std::vector<double> expected(depth);
    double total = 0;
    for (int token = 0; token < tokens; ++token) {
      double score = 0;
      for (int i = 0; i < depth; ++i) score += q.host[row * depth + i] * k.host[token * depth + i];
      const double weight = std::exp(score / std::sqrt(depth));
      for (int i = 0; i < depth; ++i) expected[i] += weight * v.host[token * depth + i];
      total += weight;
    }
    for (int i = 0; i < depth; ++i) {
      const double difference = std::abs(expected[i] / total - out.host[row * depth + i]);
      if (std::isnan(difference)) return difference;
      error = std::max(error, difference);
    }
  }
  return error;
}

bool is_simulated() {
  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, 0));
  return std::string(device.name).rfind("Simulated", 0) == 0;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string path = argc > 1 ? argv[1] : "attention.json";

  Matrix q(tokens, depth), k(tokens, depth), v(tokens, depth);
  Matrix v_transposed(depth, tokens), scores(tokens, tokens), out(tokens, depth);
  std::mt19937 random(1);
  for (Matrix* input : {&q, &k, &v}) input->randomise(random);

  cudaStream_t compute = nullptr, layout = nullptr;
  cudaEvent_t transposed = nullptr;
  check(cudaStreamCreate(&compute));
  check(cudaStreamCreate(&layout));
  check(cudaEventCreate(&transposed));
  const dim3 block(tile, tile), square(tokens / tile, tokens / tile), narrow(depth / tile, tokens / tile);
  const float scale = 1 / std::sqrt(float{depth});

  const auto attention = [&] {
    kprof::Range whole("attention");
    {
      kprof::Range range("scores");
      multiply<<<square, block, 0, compute>>>(q.device, k.device, scores.device, depth, scale);
      transpose<<<narrow, block, 0, layout>>>(v.device, v_transposed.device);
      check(cudaEventRecord(transposed, layout));
    }
    {
      kprof::Range range("softmax");
      softmax<<<tokens, warp, 0, compute>>>(scores.device);
    }
    {
      kprof::Range range("values");
      check(cudaStreamWaitEvent(compute, transposed));
      multiply<<<narrow, block, 0, compute>>>(scores.device, v_transposed.device, out.device, tokens, 1);
    }
  };

  // A kernel's first launch also loads it, which would count towards its range. With no session yet, the
  // ranges do nothing.
  attention();
  check(cudaDeviceSynchronize());

  kprof::Session session;
  attention();
  const kprof::Report report = session.report();
  report.save(path);
  std::cout << kprof::to_string(report, kprof::Format::table) << "\nThe whole report is in " << path << '\n';

  check(cudaGetLastError());
  out.download();
  if (is_simulated()) {
    std::cout << "This ran on kprof's SIMULATOR: no kernel was executed, and no figure is a measurement.\n";
    return 0;
  }
  const double error = largest_error(q, k, v, out);
  std::cout << "The largest difference from the CPU's result is " << error << '\n';
  return error < 1e-4 ? 0 : 1;
}
