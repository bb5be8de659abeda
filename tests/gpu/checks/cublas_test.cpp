// A library's kernels, which cuBLAS launches through a runtime of its own. It is opened at run time, because
// it is ten times the size of the kit.
#include <dlfcn.h>

#include <cstdlib>
#include <sstream>

#include "gpu.hpp"

using namespace kprof;
using namespace scenario;
using namespace gpu;

namespace {

// As in cublas_api.h, which a toolkit without cuBLAS lacks. Status 0 is success, and operation 0 is no
// transpose.
using CublasCreate = int(void** handle);
using CublasSgemm = int(void* handle, int operation_a, int operation_b, int m, int n, int k,
                        const float* alpha, const float* a, int lda, const float* b, int ldb,
                        const float* beta, float* c, int ldc);

// One of the runtime's major version, which the driver and CUPTI go with. The kit lists those that it found.
void* open_cublas() {
  const std::string name = "libcublas.so." + std::to_string(CUDART_VERSION / 1000);
  const char* found = std::getenv("GPU_KIT_CUBLAS");
  std::istringstream paths(name + ":" + (found != nullptr ? found : ""));
  for (std::string path; std::getline(paths, path, ':');) {
    if (path.find(name) == std::string::npos) continue;
    if (void* library = dlopen(path.c_str(), RTLD_NOW)) return library;
  }
  return nullptr;
}

// Multiplies a square matrix of ones by itself, and adds the result to a matrix that starts as zero.
std::function<void()> gemm_into(float* product, int size) {
  const std::vector<float> ones(static_cast<std::size_t>(size) * size, 1);
  const std::size_t bytes = ones.size() * sizeof(float);
  float* factor = device_memory(bytes);
  CUDA_OK(cudaMemcpy(factor, ones.data(), bytes, cudaMemcpyHostToDevice));
  CUDA_OK(cudaMemset(product, 0, bytes));
  if (simulator::present()) return [=] { CUDA_OK(launch_multiply_add(product, 1, size)); };

  void* library = open_cublas();
  if (library == nullptr) return nullptr;
  auto* create = reinterpret_cast<CublasCreate*>(dlsym(library, "cublasCreate_v2"));
  auto* sgemm = reinterpret_cast<CublasSgemm*>(dlsym(library, "cublasSgemm_v2"));
  void* handle = nullptr;
  REQUIRE((create != nullptr && sgemm != nullptr && create(&handle) == 0));
  return [=] {
    const float one = 1;
    REQUIRE(sgemm(handle, 0, 0, size, size, size, &one, factor, size, factor, size, &one, product, size) ==
            0);
  };
}

}  // namespace

TEST_CASE("a cuBLAS GEMM is measured in every mode, and its result is right" *
          doctest::test_suite("frameworks")) {
  constexpr int size = 1024;
  float* product = device_memory(sizeof(float) * size * size);
  const auto gemm = gemm_into(product, size);
  if (!gemm) return not_run("cuBLAS is not installed");
  gemm();
  const auto measured = [&](const Options& options) {
    Session session(options);
    Range range("product");
    gemm();
    range.end();
    return without_fallback(session.report()).at("product");
  };
  const Record whole = measured(Options());
  const Record replayed = measured(Options().mode(Mode::kernels).metrics("basic"));
  const Record traced = measured(Options().mode(Mode::timeline));
  REQUIRE_FALSE(whole.kernels().empty());
  answer(whole.kernels()[0].kernel->function, ": ", replayed["kernel_time"], " ns replayed, ",
         traced["kernel_time"], " ns traced");
  CHECK(warps(replayed) > 0);
  CHECK(warps(whole) >= warps(replayed));  // a memset of cuBLAS's adds warps only to the range
  CHECK(replayed.launches() == whole.launches());
  CHECK(traced.launches() == whole.launches());

  float corner = 0;
  CUDA_OK(cudaMemcpy(&corner, product, sizeof corner, cudaMemcpyDeviceToHost));
  if (on_hardware()) CHECK(corner == 4 * size);
}
