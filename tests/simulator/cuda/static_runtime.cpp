// A program with NVIDIA's static runtime cannot run here. This file notices one, and says what to do.
#include <dlfcn.h>

#include <string>

#include "cuda/entry.hpp"

// NVIDIA's runtime starts by asking the driver for its private functions, and the simulator's runtime never
// does. NVIDIA's shared libraries, such as CUPTI, ask too, and go on as on a machine with no GPU.
CUresult cuGetExportTable(const void** /*table*/, const CUuuid* /*id*/) {
  Dl_info caller{};
  const std::string path = dladdr(__builtin_return_address(0), &caller) != 0 ? caller.dli_fname : "";
  const std::string file = path.substr(path.rfind('/') + 1);
  if (file.rfind("libcu", 0) == 0 || file.rfind("libnv", 0) == 0) return CUDA_ERROR_NO_DEVICE;
  sim::bad_setup(
      file +
      " is linked with the static CUDA runtime, which the simulator cannot replace. Rebuild it with "
      "`nvcc -cudart shared`, or in CMake with CMAKE_CUDA_RUNTIME_LIBRARY=Shared");
}
