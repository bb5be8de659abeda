#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>

/// Launches kernels of any name through the driver API. Only the simulator finds a function for every name.
class NamedKernels {
 public:
  using Extent = std::array<std::uint32_t, 3>;

  NamedKernels() {
    CUcontext context = nullptr;
    check(entry<decltype(cuInit)>("cuInit")(0));
    check(entry<decltype(cuDevicePrimaryCtxRetain)>("cuDevicePrimaryCtxRetain")(&context, 0));
    check(entry<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent")(context));
    check(entry<decltype(cuModuleLoadData)>("cuModuleLoadData")(&module_, "never read"));
  }

  CUfunction function(const std::string& name) {
    CUfunction found = nullptr;
    check(entry<decltype(cuModuleGetFunction)>("cuModuleGetFunction")(&found, module_, name.c_str()));
    return found;
  }

  CUstream new_stream() {
    CUstream stream = nullptr;
    check(entry<decltype(cuStreamCreate)>("cuStreamCreate")(&stream, CU_STREAM_NON_BLOCKING));
    return stream;
  }

  void launch(CUfunction kernel, Extent grid, Extent block, CUstream stream) {
    check(launch_(kernel, grid[0], grid[1], grid[2], block[0], block[1], block[2], 0, stream, nullptr,
                  nullptr));
  }

  void synchronise() { check(entry<decltype(cuCtxSynchronize)>("cuCtxSynchronize")()); }

 private:
  template <class Function>
  Function* entry(const char* name) {
    void* address = driver_ != nullptr ? dlsym(driver_, name) : nullptr;
    if (address == nullptr) throw std::runtime_error(std::string("there is no driver with ") + name);
    return reinterpret_cast<Function*>(address);
  }

  static void check(CUresult result) {
    if (result != CUDA_SUCCESS) throw std::runtime_error("the driver returned " + std::to_string(result));
  }

  void* driver_ = dlopen("libcuda.so.1", RTLD_NOW);
  decltype(cuLaunchKernel)* launch_ = entry<decltype(cuLaunchKernel)>("cuLaunchKernel");
  CUmodule module_ = nullptr;
};
