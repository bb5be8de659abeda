#pragma once

#include <cuda.h>
#include <dlfcn.h>
#include <doctest/doctest.h>

#include <string>

// The driver API, found at run time, so that the scenarios link on a machine without a driver.
#define DRIVER_SYMBOL(function) scenario::driver_function<decltype(function)>(#function)
#define DRIVER(function) DRIVER_SYMBOL(function)
#define DRIVER_OK(function, ...) REQUIRE(DRIVER_SYMBOL(function)(__VA_ARGS__) == CUDA_SUCCESS)

namespace scenario {

template <class Function>
Function* driver_function(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  REQUIRE(driver != nullptr);
  auto* function = reinterpret_cast<Function*>(dlsym(driver, name));
  REQUIRE_MESSAGE((function != nullptr), std::string(name));
  return function;
}

inline bool has_primary_context(int device) {
  unsigned flags = 0;
  int active = 0;
  DRIVER_OK(cuDevicePrimaryCtxGetState, device, &flags, &active);
  return active != 0;
}

/// On device 0, and current.
inline CUcontext new_context() {
  CUcontext context = nullptr;
  REQUIRE(driver_function<CUresult(CUcontext*, unsigned, CUdevice)>("cuCtxCreate_v2")(&context, 0, 0) ==
          CUDA_SUCCESS);
  return context;
}

/// An empty kernel of any name in the current context, loaded from PTX as Triton and CuPy load theirs.
struct DriverKernel {
  explicit DriverKernel(const std::string& name) {
    const std::string ptx =
        ".version 6.3\n.target sm_75\n.address_size 64\n.visible .entry " + name + "() { ret; }\n";
    DRIVER_OK(cuModuleLoadData, &module, ptx.c_str());
    DRIVER_OK(cuModuleGetFunction, &function, module, name.c_str());
  }
  void launch(unsigned blocks) const {
    DRIVER_OK(cuLaunchKernel, function, blocks, 1, 1, 32, 1, 1, 0, nullptr, nullptr, nullptr);
  }
  void unload() const { DRIVER_OK(cuModuleUnload, module); }

  CUmodule module = nullptr;
  CUfunction function = nullptr;
};

}  // namespace scenario
