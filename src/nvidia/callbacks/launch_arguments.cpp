#include "nvidia/callbacks/launch_arguments.hpp"

#include <cuda.h>
#include <cupti_driver_cbid.h>
#include <pthread.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "nvidia/callbacks/argument_layouts.hpp"

namespace kprof::nvidia {
namespace {

constexpr Dim3 unknown_block{0, 0, 0};

template <class Arguments>
Arguments arguments_as(const void* arguments) {
  Arguments copy;
  std::memcpy(&copy, arguments, sizeof copy);  // NOLINT(bugprone-sizeof-expression): some are one handle
  return copy;
}

Stream stream_from(CUstream handle, bool per_thread) {
  if (handle == CU_STREAM_PER_THREAD) return {nullptr, true};
  if (handle == CU_STREAM_LEGACY) return {nullptr, false};
  return {handle, per_thread && handle == nullptr};
}

template <class Shape>
void read_shape(const Shape& shape, bool per_thread, WorkCall& call) {
  call.grid = {shape.gridDimX, shape.gridDimY, shape.gridDimZ};
  call.block = {shape.blockDimX, shape.blockDimY, shape.blockDimZ};
  call.dynamic_shared_memory = shape.sharedMemBytes;
  call.stream = stream_from(shape.hStream, per_thread);
}

void read_plain_launch(const PlainLaunch& launch, bool per_thread, WorkCall& call) {
  call.function = launch.f;
  read_shape(launch, per_thread, call);
}

void read_extended_launch(const ExtendedLaunch& launch, bool per_thread, WorkCall& call) {
  call.function = launch.f;
  call.shape_known = launch.config != nullptr;
  if (launch.config == nullptr) return;
  read_shape(*launch.config, per_thread, call);
  for (unsigned i = 0; launch.config->attrs != nullptr && i < launch.config->numAttrs; ++i) {
    const CUlaunchAttribute& attribute = launch.config->attrs[i];
    if (attribute.id != CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) continue;
    call.cluster = {attribute.value.clusterDim.x, attribute.value.clusterDim.y, attribute.value.clusterDim.z};
  }
}

template <class Arguments>
Arguments read_grid_launch(const void* arguments, WorkCall& call) {
  const auto launch = arguments_as<Arguments>(arguments);
  call.function = launch.f;
  call.grid = {static_cast<std::uint32_t>(launch.grid_width), static_cast<std::uint32_t>(launch.grid_height),
               1};
  call.block = unknown_block;
  call.shape_known = false;
  return launch;
}

void read_multi_device_launch(const MultiDeviceLaunch& launch, WorkCall& call) {
  call.multi_device = true;
  call.shape_known = false;
  if (launch.launchParamsList == nullptr || launch.numDevices == 0) return;
  call.function = launch.launchParamsList->function;
  read_shape(*launch.launchParamsList, false, call);
}

}  // namespace

std::uintptr_t Stream::key() const {
  return per_thread ? static_cast<std::uintptr_t>(pthread_self()) : reinterpret_cast<std::uintptr_t>(handle);
}

void read_launch(std::uint32_t id, bool per_thread, const void* arguments, WorkCall& call) {
  switch (id) {
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel:
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz:
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel:
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz:
      return read_plain_launch(arguments_as<PlainLaunch>(arguments), per_thread, call);
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx:
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz:
      return read_extended_launch(arguments_as<ExtendedLaunch>(arguments), per_thread, call);
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernelMultiDevice:
      return read_multi_device_launch(arguments_as<MultiDeviceLaunch>(arguments), call);
    case CUPTI_DRIVER_TRACE_CBID_cuLaunch:
      call.function = arguments_as<CUfunction>(arguments);
      call.block = unknown_block;
      call.shape_known = false;
      return;
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchGrid: read_grid_launch<GridLaunch>(arguments, call); return;
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchGridAsync:
      call.stream = stream_from(read_grid_launch<AsyncGridLaunch>(arguments, call).hStream, false);
      return;
    default:
      call.graph = arguments_as<GraphLaunch>(arguments).hGraph;
      call.stream = stream_from(arguments_as<GraphLaunch>(arguments).hStream, per_thread);
  }
}

std::string copy_symbol(const char* symbol) {
  // The kernel does the reading, and never across a page's end, so a bad pointer is an error and not a crash.
  std::array<char, 4096> page;
  std::string copy;
  for (const char* at = symbol; at != nullptr;) {
    const std::size_t size = page.size() - reinterpret_cast<std::uintptr_t>(at) % page.size();
    const iovec to{page.data(), size};
    const iovec from{const_cast<char*>(at), size};
    if (process_vm_readv(getpid(), &to, 1, &from, 1, 0) < 0) return errno == EFAULT ? "" : symbol;
    const std::size_t length = strnlen(page.data(), size);
    copy.append(page.data(), length);
    at = length < size ? nullptr : at + size;
  }
  return copy;
}

Stream leading_stream(const void* arguments, bool per_thread) {
  return stream_from(arguments_as<CUstream>(arguments), per_thread);
}

void* captured_graph(const void* arguments) {
  const CUgraph* graph = arguments_as<EndCapture>(arguments).phGraph;
  return graph != nullptr ? *graph : nullptr;
}

Instantiation instantiation(const void* arguments) {
  const auto call = arguments_as<Instantiate>(arguments);
  return {call.hGraph, call.phGraphExec != nullptr ? *call.phGraphExec : nullptr};
}

void* destroyed_graph(const void* arguments) { return arguments_as<void*>(arguments); }

EventUse recorded_event(const void* arguments, bool per_thread) {
  const auto record = arguments_as<EventRecord>(arguments);
  return {record.hEvent, stream_from(record.hStream, per_thread)};
}

EventUse awaited_event(const void* arguments, bool per_thread) {
  const auto wait = arguments_as<StreamWait>(arguments);
  return {wait.hEvent, stream_from(wait.hStream, per_thread)};
}

}  // namespace kprof::nvidia
