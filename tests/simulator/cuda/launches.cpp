// Every way to launch a kernel.
#include "cuda/launches.hpp"

#include "core/kernels.hpp"

namespace sim {
namespace {

bool within(const Extent& extent, const Extent& limit) {
  return extent[0] - 1 < limit[0] && extent[1] - 1 < limit[1] && extent[2] - 1 < limit[2];
}

bool cluster_fits(const Operation& kernel, const Gpu& gpu) {
  const Extent& cluster = kernel.cluster;
  if (cluster == Extent{}) return true;
  return gpu.major >= 9 && within(cluster, {16, 16, 16}) && cluster[0] * cluster[1] * cluster[2] <= 16 &&
         kernel.grid[0] % cluster[0] == 0 && kernel.grid[1] % cluster[1] == 0 &&
         kernel.grid[2] % cluster[2] == 0;
}

const Recording* recording_for(const Code& code, const LaunchRequest& request) {
  for (const Recording* recording : code.recordings) {
    if (recording->grid == request.grid && recording->block == request.block) return recording;
  }
  return code.recordings.empty() ? nullptr : code.recordings[0];
}

CUresult launch(const LaunchRequest& request, CUstream handle) {
  Stream* stream = stream_argument(handle);
  if (stream == nullptr) return CUDA_ERROR_INVALID_HANDLE;
  Operation kernel;
  const CUresult result = prepare_launch(request, *stream->context, kernel);
  if (result != CUDA_SUCCESS) return result;
  kernel.binary->load_into(*stream->context);
  return submit(kernel, *stream);
}

template <class Params>
LaunchRequest request_from(const Params& p, const void* function) {
  return {function,
          {p.gridDimX, p.gridDimY, p.gridDimZ},
          {p.blockDimX, p.blockDimY, p.blockDimZ},
          p.sharedMemBytes};
}

CUresult launch_grid(CUfunction function, int width, int height, CUstream stream) {
  const Kernel* kernel = find_kernel(function);
  if (kernel == nullptr) return CUDA_ERROR_INVALID_HANDLE;
  const Extent grid{static_cast<uint32_t>(width), static_cast<uint32_t>(height), 1};
  return launch({function, grid, kernel->legacy_block, kernel->legacy_shared}, stream);
}

constexpr unsigned kKernelLaunch = kNeedsContext | kLaunch;

}  // namespace

CUresult prepare_launch(const LaunchRequest& request, const Context& context, Operation& kernel) {
  const Kernel* handle = find_kernel(request.function);
  // A CUkernel runs in its stream's context; a CUfunction must belong to it.
  if (handle == nullptr || (handle->context != nullptr && handle->context != &context)) {
    return CUDA_ERROR_INVALID_HANDLE;
  }
  const Code& code = *handle->code;
  const Gpu& gpu = context.device->gpu;
  kernel.symbol = code.symbol;
  kernel.binary = handle->module->binary;
  kernel.grid = request.grid;
  kernel.block = request.block;
  kernel.cluster = request.cluster;
  kernel.registers = code.registers;
  kernel.static_shared = code.static_shared;
  kernel.dynamic_shared = request.dynamic_shared;
  kernel.cooperative = request.cooperative;
  kernel.recording = recording_for(code, request);

  if (!within(kernel.grid, {INT32_MAX, 65535, 65535}) || !within(kernel.block, {1024, 1024, 64}) ||
      kernel.threads_per_block() > 1024 || kernel.dynamic_shared > code.max_dynamic_shared) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  if (!cluster_fits(kernel, gpu)) return CUDA_ERROR_INVALID_CLUSTER_SIZE;
  if (!kernel.cooperative) return CUDA_SUCCESS;
  const int room = gpu.sms * gpu.resident_blocks(kernel.threads_per_block(), kernel.registers,
                                                 uint64_t{kernel.static_shared} + kernel.dynamic_shared);
  return kernel.blocks() <= static_cast<uint64_t>(room) ? CUDA_SUCCESS
                                                        : CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
}

DRIVER_TWINS(cuLaunchKernel, cuLaunchKernel_ptsz, kKernelLaunch, f, gridDimX, gridDimY, gridDimZ, blockDimX,
             blockDimY, blockDimZ, sharedMemBytes, hStream, kernelParams, extra) {
  return launch(request_from(p, p.f), p.hStream);
}

DRIVER_TWINS(cuLaunchKernelEx, cuLaunchKernelEx_ptsz, kKernelLaunch, config, f, kernelParams, extra) {
  if (p.config == nullptr) return CUDA_ERROR_INVALID_VALUE;
  LaunchRequest request = request_from(*p.config, p.f);
  for (unsigned i = 0; i < p.config->numAttrs; ++i) {
    const CUlaunchAttribute& attribute = p.config->attrs[i];
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
      request.cooperative = attribute.value.cooperative != 0;
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) {
      request.cluster = {attribute.value.clusterDim.x, attribute.value.clusterDim.y,
                         attribute.value.clusterDim.z};
    }
  }
  return launch(request, p.config->hStream);
}

DRIVER_TWINS(cuLaunchCooperativeKernel, cuLaunchCooperativeKernel_ptsz, kKernelLaunch, f, gridDimX, gridDimY,
             gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes, hStream, kernelParams) {
  LaunchRequest request = request_from(p, p.f);
  request.cooperative = true;
  return launch(request, p.hStream);
}

// The Range Profiler cannot profile these, so it does not hear of them.
DRIVER_API(cuLaunchCooperativeKernelMultiDevice, kNeedsInit | kLaunch, launchParamsList, numDevices, flags) {
  if (p.launchParamsList == nullptr) return CUDA_ERROR_INVALID_VALUE;
  for (unsigned i = 0; i < p.numDevices; ++i) {
    const CUDA_LAUNCH_PARAMS& one = p.launchParamsList[i];
    const Stream* stream = stream_argument(one.hStream);
    if (stream == nullptr) return CUDA_ERROR_INVALID_HANDLE;
    LaunchRequest request = request_from(one, one.function);
    request.cooperative = true;
    Observer* profiler = stream->context->profiler;
    stream->context->profiler = nullptr;
    const CUresult result = launch(request, one.hStream);
    stream->context->profiler = profiler;
    if (result != CUDA_SUCCESS) return result;
  }
  return CUDA_SUCCESS;
}

DRIVER_API(cuLaunch, kKernelLaunch, f) { return launch_grid(p.f, 1, 1, nullptr); }

DRIVER_API(cuLaunchGrid, kKernelLaunch, f, grid_width, grid_height) {
  return launch_grid(p.f, p.grid_width, p.grid_height, nullptr);
}

DRIVER_API(cuLaunchGridAsync, kKernelLaunch, f, grid_width, grid_height, hStream) {
  return launch_grid(p.f, p.grid_width, p.grid_height, p.hStream);
}

}  // namespace sim
