// The program for which Nsight Compute answers "No ranges were profiled": the window opens before any context
// exists. It names nothing of kprof's. The argument picks a variant.
#include <cuda.h>
#include <cuda_profiler_api.h>
#include <dlfcn.h>

#include <cstdio>
#include <string>

__global__ void kernel() {}

namespace {

template <class... Arguments>
CUresult driver(const char* name, Arguments... arguments) {
  void* function = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
  return reinterpret_cast<CUresult (*)(Arguments...)>(function)(arguments...);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string variant = argc > 1 ? argv[1] : "runtime";
  if (variant == "driver") {
    driver("cuInit", 0U);
    driver("cuProfilerStart");
  } else {
    cudaProfilerStart();
  }
  if (variant == "second_gpu") cudaSetDevice(1);

  kernel<<<1, 1>>>();
  const cudaError_t result = cudaDeviceSynchronize();

  if (variant == "driver") {
    driver("cuProfilerStop");
  } else {
    cudaProfilerStop();
  }
  if (variant == "second_gpu") {
    unsigned flags = 0;
    int active = 1;
    driver("cuDevicePrimaryCtxGetState", 0, &flags, &active);
    std::printf("GPU 0 has %s context\n", active != 0 ? "a" : "no");
  }
  std::printf("finished: %s\n", cudaGetErrorName(result));
}
