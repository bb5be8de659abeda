// Modules, libraries and what can be asked of their functions.
#include "core/callbacks.hpp"
#include "core/kernels.hpp"
#include "cuda/entry.hpp"

namespace sim {
namespace {

// A library is loaded lazily: into each context, inside the first launch of one of its kernels.
template <class Handle>
CUresult load(Handle* target, const void* image, Context* context) {
  if (target == nullptr || image == nullptr) return CUDA_ERROR_INVALID_VALUE;
  Module& module = load_module(image, context);
  if (context != nullptr) module.binary->load_into(*context);
  return give_handle(target, &module);
}

CUresult unload(const void* handle) {
  if (const Module* module = find_module(handle)) {
    module->binary->announce(CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING,
                             module->context != nullptr ? module->context : live_context());
  }
  Module* module = find_module(handle);  // again: the callback let go of the lock
  if (module == nullptr) return CUDA_ERROR_INVALID_HANDLE;
  unload_module(*module);
  return CUDA_SUCCESS;
}

template <class Handle>
CUresult look_up(Handle* target, const void* module_handle, const char* name, Context* context) {
  Module* module = find_module(module_handle);
  if (module == nullptr) return CUDA_ERROR_INVALID_HANDLE;
  return name != nullptr ? give_handle(target, &kernel_in(*module, name, context)) : CUDA_ERROR_INVALID_VALUE;
}

// Launches take either kind of handle; these calls take only their own.
Kernel* as_function(CUfunction handle) {
  Kernel* kernel = find_kernel(handle);
  return kernel != nullptr && kernel->context != nullptr ? kernel : nullptr;
}

Kernel* as_kernel(CUkernel handle) {
  Kernel* kernel = find_kernel(handle);
  return kernel != nullptr && kernel->context == nullptr ? kernel : nullptr;
}

CUresult get_attribute(int* target, CUfunction_attribute attribute, const Kernel* kernel,
                       const Device* device) {
  if (kernel == nullptr) return CUDA_ERROR_INVALID_HANDLE;
  if (device == nullptr) return CUDA_ERROR_INVALID_DEVICE;
  switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return give(target, 1024);
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: return give(target, kernel->code->static_shared);
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: return give(target, kernel->code->local);
    case CU_FUNC_ATTRIBUTE_NUM_REGS: return give(target, kernel->code->registers);
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
      return give(target, kernel->code->max_dynamic_shared);
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: return give(target, -1);
    case CU_FUNC_ATTRIBUTE_PTX_VERSION:
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION: return give(target, device->gpu.major * 10 + device->gpu.minor);
    default: return attribute < CU_FUNC_ATTRIBUTE_MAX ? give(target, 0) : CUDA_ERROR_INVALID_VALUE;
  }
}

CUresult set_attribute(CUfunction_attribute attribute, int value, const Kernel* kernel,
                       const Device* device) {
  if (kernel == nullptr) return CUDA_ERROR_INVALID_HANDLE;
  if (device == nullptr) return CUDA_ERROR_INVALID_DEVICE;
  if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) return CUDA_SUCCESS;
  const int room = device->gpu.shared_per_block_optin - static_cast<int>(kernel->code->static_shared);
  return value >= 0 && value <= room ? give(&kernel->code->max_dynamic_shared, value)
                                     : CUDA_ERROR_INVALID_VALUE;
}

CUresult get_name(const char** target, const Kernel* kernel) {
  return kernel != nullptr ? give(target, kernel->code->symbol) : CUDA_ERROR_INVALID_HANDLE;
}

}  // namespace

DRIVER_API(cuModuleLoadData, kNeedsContext | kAllocates, module, image) {
  return load(p.module, p.image, current_context());
}

DRIVER_API(cuModuleLoadDataEx, kNeedsContext | kAllocates, module, image, numOptions, options, optionValues) {
  return load(p.module, p.image, current_context());
}

DRIVER_API(cuLibraryLoadData, kNeedsInit | kAllocates, library, code, jitOptions, jitOptionsValues,
           numJitOptions, libraryOptions, libraryOptionValues, numLibraryOptions) {
  return load(p.library, p.code, nullptr);
}

DRIVER_API(cuModuleUnload, kNeedsContext, hmod) { return unload(p.hmod); }
DRIVER_API(cuLibraryUnload, kNeedsInit, library) { return unload(p.library); }

DRIVER_API(cuModuleGetFunction, kNeedsContext, hfunc, hmod, name) {
  return look_up(p.hfunc, p.hmod, p.name, current_context());
}

DRIVER_API(cuLibraryGetKernel, kNeedsInit, pKernel, library, name) {
  return look_up(p.pKernel, p.library, p.name, nullptr);
}

DRIVER_API(cuKernelGetFunction, kNeedsContext | kAttribute, pFunc, kernel) {
  const Kernel* kernel = as_kernel(p.kernel);
  if (kernel == nullptr) return CUDA_ERROR_INVALID_HANDLE;
  return look_up(p.pFunc, kernel->module, kernel->code->symbol, current_context());
}

DRIVER_API(cuFuncGetAttribute, kNeedsContext | kAttribute, pi, attrib, hfunc) {
  return get_attribute(p.pi, p.attrib, as_function(p.hfunc), current_context()->device);
}

DRIVER_API(cuKernelGetAttribute, kNeedsInit | kAttribute, pi, attrib, kernel, dev) {
  return get_attribute(p.pi, p.attrib, as_kernel(p.kernel), find_device(p.dev));
}

DRIVER_API(cuFuncSetAttribute, kNeedsContext, hfunc, attrib, value) {
  return set_attribute(p.attrib, p.value, as_function(p.hfunc), current_context()->device);
}

DRIVER_API(cuKernelSetAttribute, kNeedsInit, attrib, val, kernel, dev) {
  return set_attribute(p.attrib, p.val, as_kernel(p.kernel), find_device(p.dev));
}

DRIVER_API(cuFuncGetName, kNeedsInit | kAttribute, name, hfunc) {
  return get_name(p.name, as_function(p.hfunc));
}
DRIVER_API(cuKernelGetName, kNeedsInit | kAttribute, name, hfunc) {
  return get_name(p.name, as_kernel(p.hfunc));
}

DRIVER_API(cuFuncSetBlockShape, kNeedsContext, hfunc, x, y, z) {
  Kernel* kernel = as_function(p.hfunc);
  if (kernel == nullptr) return CUDA_ERROR_INVALID_HANDLE;
  kernel->legacy_block = {static_cast<uint32_t>(p.x), static_cast<uint32_t>(p.y), static_cast<uint32_t>(p.z)};
  return CUDA_SUCCESS;
}

DRIVER_API(cuFuncSetSharedSize, kNeedsContext, hfunc, bytes) {
  Kernel* kernel = as_function(p.hfunc);
  return kernel != nullptr ? give(&kernel->legacy_shared, p.bytes) : CUDA_ERROR_INVALID_HANDLE;
}

DRIVER_API(cuOccupancyMaxActiveBlocksPerMultiprocessor, kNeedsContext, numBlocks, func, blockSize,
           dynamicSMemSize) {
  const Kernel* kernel = find_kernel(p.func);
  if (kernel == nullptr) return CUDA_ERROR_INVALID_HANDLE;
  const Gpu& gpu = current_context()->device->gpu;
  return give(p.numBlocks, gpu.resident_blocks(static_cast<unsigned>(p.blockSize), kernel->code->registers,
                                               kernel->code->static_shared + p.dynamicSMemSize));
}

}  // namespace sim
