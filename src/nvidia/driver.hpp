#pragma once

#include <cstdint>
#include <string>

#include "kprof/report.hpp"

struct CUctx_st;

// Devices, contexts and kernels, as the driver sees them. Everything here throws Trouble.
namespace kprof::nvidia {

using ContextHandle = CUctx_st*;

/// cuInit. It fixes CUDA_VISIBLE_DEVICES and breaks forked children, so only call it when the program would.
void initialise_driver();
/// False too if there is no driver. It does not throw.
bool driver_is_initialised();
int device_count();
/// All but the chip's name, which `chip_name` gives.
Device describe_device(int index);
std::string device_uuid(int index);

/// Null if this thread has none, or CUDA is not initialised.
ContextHandle current_context();
/// Nothing if the context is gone: after cudaDeviceReset the primary context stays current all the same.
std::optional<int> device_of(ContextHandle context);
/// The id that activity records give a stream.
std::uint32_t stream_id(ContextHandle context, void* stream, bool per_thread);
/// Waits for the current context's work.
void synchronise();

/// Makes a context current for a scope, unless it already is.
class ScopedContext {
 public:
  explicit ScopedContext(ContextHandle context);
  ~ScopedContext();
  ScopedContext(const ScopedContext&) = delete;
  ScopedContext& operator=(const ScopedContext&) = delete;

 private:
  bool pushed_ = false;
};

/// Retains a device's primary context for good: the last release would destroy the program's allocations.
ContextHandle retain_primary_context(int device);

struct KernelAttributes {
  int registers_per_thread = 0;
  int static_shared_memory = 0;
  int local_memory_per_thread = 0;
  Dim3 required_cluster{0, 0, 0};  ///< Zero unless the kernel was compiled with a cluster size.
};

/// `handle` is a CUfunction or a CUkernel: a launch's callback does not say which. Drivers before CUDA 11.8
/// refuse to be asked for the cluster.
KernelAttributes kernel_attributes(void* handle, int device, bool with_cluster = true);

}  // namespace kprof::nvidia
