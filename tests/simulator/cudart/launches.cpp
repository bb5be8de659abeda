// Launches and kernel attributes. `<<<...>>>` hands the driver a CUkernel and the rest hand it a CUfunction,
// so that a tool meets both.
#include <algorithm>
#include <charconv>
#include <cstring>

#include "core/kernels.hpp"
#include "cudart/entry.hpp"

// The header declares them only in place of the plain forms.
extern "C" decltype(cuLaunchKernel) cuLaunchKernel_ptsz;
extern "C" decltype(cuLaunchKernelEx) cuLaunchKernelEx_ptsz;
extern "C" decltype(cuLaunchCooperativeKernel) cuLaunchCooperativeKernel_ptsz;

namespace sim {
namespace {

constexpr unsigned kRuntimeLaunch = kBinds | kLaunches;

CUfunction function_of(const void* function) {
  const Locked lock;
  const Kernel* kernel = find_kernel(registered_kernel(function));
  if (kernel == nullptr) return nullptr;
  return reinterpret_cast<CUfunction>(&kernel_in(*kernel->module, kernel->code->symbol, current_context()));
}

// CUB launches nothing unless a kernel's PTX version is one that the program was compiled for. CUB lists
// those in the name of its namespace, as in `CUB_300001_SM_750_900`, and a GPU runs the newest that it can.
int ptx_version_of(CUfunction function, int gpu_version) {
  const Locked lock;
  const char* symbol = symbol_of(function);
  const char* list = symbol != nullptr ? std::strstr(symbol, "CUB_") : nullptr;
  if (list == nullptr || (list = std::strstr(list, "_SM_")) == nullptr) return gpu_version;
  int newest = 0;
  for (list += std::strlen("_SM"); *list == '_';) {
    // The length of the next name follows the last number directly, as in `_SM_9006detail`.
    const char* end = list + 1 + strnlen(list + 1, list[1] == '1' ? 4 : 3);
    int arch = 0;
    if (std::from_chars(list + 1, end, arch).ptr != end) break;
    if (arch / 10 <= gpu_version) newest = std::max(newest, arch / 10);
    list = end;
  }
  return newest != 0 ? newest : gpu_version;
}

int launch_with(CUfunction handle, const cudaLaunchKernel_v7000_params& p) {
  // The runtime may check a shape itself, and then no driver call tells a tool of the launch.
  constexpr uint64_t kMostThreads = 1024;
  if (uint64_t{p.blockDim.x} * p.blockDim.y * p.blockDim.z > kMostThreads)
    return cudaErrorInvalidConfiguration;
  const auto launch = uses_per_thread_stream() ? cuLaunchKernel_ptsz : cuLaunchKernel;
  return launch(handle, p.gridDim.x, p.gridDim.y, p.gridDim.z, p.blockDim.x, p.blockDim.y, p.blockDim.z,
                static_cast<unsigned>(p.sharedMem), p.stream, p.args, nullptr);
}

int launch_kernel_handle(const cudaLaunchKernel_v7000_params& p) {
  return launch_with(static_cast<CUfunction>(const_cast<void*>(p.func)), p);
}

}  // namespace

const char* launched_runtime_symbol(const Function& function, const void* params) {
  const bool extended = function.callback_id == CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernelExC_v11060 ||
                        function.callback_id == CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernelExC_ptsz_v11060;
  return symbol_of(registered_kernel(extended
                                         ? static_cast<const cudaLaunchKernelExC_v11060_params*>(params)->func
                                         : *static_cast<const void* const*>(params)));
}

RUNTIME_ENTRY(__cudaLaunchKernel, v13000, kRuntimeLaunch, cudaLaunchKernel_v7000_params, launch_kernel_handle,
              func, gridDim, blockDim, args, sharedMem, stream)
RUNTIME_ENTRY(__cudaLaunchKernel_ptsz, v13000, kRuntimeLaunch, cudaLaunchKernel_v7000_params,
              launch_kernel_handle, func, gridDim, blockDim, args, sharedMem, stream)

RUNTIME_TWINS(cudaLaunchKernel, v7000, cudaLaunchKernel_ptsz, v7000, kRuntimeLaunch, func, gridDim, blockDim,
              args, sharedMem, stream) {
  return launch_with(function_of(p.func), p);
}

RUNTIME_TWINS(cudaLaunchKernelExC, v11060, cudaLaunchKernelExC_ptsz, v11060, kRuntimeLaunch, config, func,
              args) {
  static_assert(sizeof(cudaLaunchAttribute) == sizeof(CUlaunchAttribute));
  const cudaLaunchConfig_t& c = *p.config;
  const CUlaunchConfig config{c.gridDim.x,
                              c.gridDim.y,
                              c.gridDim.z,
                              c.blockDim.x,
                              c.blockDim.y,
                              c.blockDim.z,
                              static_cast<unsigned>(c.dynamicSmemBytes),
                              c.stream,
                              reinterpret_cast<CUlaunchAttribute*>(c.attrs),
                              c.numAttrs};
  const auto launch = uses_per_thread_stream() ? cuLaunchKernelEx_ptsz : cuLaunchKernelEx;
  return launch(&config, function_of(p.func), p.args, nullptr);
}

RUNTIME_TWINS(cudaLaunchCooperativeKernel, v9000, cudaLaunchCooperativeKernel_ptsz, v9000, kRuntimeLaunch,
              func, gridDim, blockDim, args, sharedMem, stream) {
  const auto launch = uses_per_thread_stream() ? cuLaunchCooperativeKernel_ptsz : cuLaunchCooperativeKernel;
  return launch(function_of(p.func), p.gridDim.x, p.gridDim.y, p.gridDim.z, p.blockDim.x, p.blockDim.y,
                p.blockDim.z, static_cast<unsigned>(p.sharedMem), p.stream, p.args);
}

RUNTIME_API(cudaGetFuncBySymbol, v11000, kBinds, functionPtr, symbolPtr) {
  *p.functionPtr = function_of(p.symbolPtr);
  return *p.functionPtr != nullptr ? cudaSuccess : cudaErrorInvalidDeviceFunction;
}

RUNTIME_API(cudaGetKernel, v12000, kInitialises, kernelPtr, entryFuncAddr) {
  const Locked lock;
  *p.kernelPtr = registered_kernel(p.entryFuncAddr);
  return *p.kernelPtr != nullptr ? cudaSuccess : cudaErrorInvalidDeviceFunction;
}

RUNTIME_API(cudaFuncGetAttributes, v3020, kBinds, attr, func) {
  CUfunction function = function_of(p.func);
  cudaFuncAttributes& attributes = *p.attr = {};
  int shared = 0;
  cuFuncGetAttribute(&shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function);
  attributes.sharedSizeBytes = static_cast<size_t>(shared);
  cuFuncGetAttribute(&attributes.maxThreadsPerBlock, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
  cuFuncGetAttribute(&attributes.maxDynamicSharedSizeBytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                     function);
  cuFuncGetAttribute(&attributes.binaryVersion, CU_FUNC_ATTRIBUTE_BINARY_VERSION, function);
  attributes.ptxVersion = ptx_version_of(function, attributes.binaryVersion);
  return cuFuncGetAttribute(&attributes.numRegs, CU_FUNC_ATTRIBUTE_NUM_REGS, function);
}

RUNTIME_API(cudaFuncSetAttribute, v9000, kBinds, func, attr, value) {
  return cuFuncSetAttribute(function_of(p.func), static_cast<CUfunction_attribute>(p.attr), p.value);
}

RUNTIME_API(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, v7000, kBinds, numBlocks, func, blockSize,
            dynamicSMemSize, flags) {
  return cuOccupancyMaxActiveBlocksPerMultiprocessor(p.numBlocks, function_of(p.func), p.blockSize,
                                                     p.dynamicSMemSize);
}

RUNTIME_API(cudaOccupancyMaxActiveBlocksPerMultiprocessor, v6050, kBinds, numBlocks, func, blockSize,
            dynamicSMemSize) {
  return cuOccupancyMaxActiveBlocksPerMultiprocessor(p.numBlocks, function_of(p.func), p.blockSize,
                                                     p.dynamicSMemSize);
}

}  // namespace sim
