// How a runtime API function is defined. Bodies run without the lock and work through the driver API, so that
// a subscriber sees both levels, as on hardware.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <cupti_runtime_cbid.h>
#include <generated_cuda_runtime_api_meta.h>

#include "core/call.hpp"
#include "core/signature.hpp"

namespace sim {

enum RuntimeTrait : unsigned {
  kPlain = 0,
  kInitialises = 1U << 0U,
  kBinds = 1U << 1U,  ///< Makes the primary context, and makes it current, if the thread has none.
  kAllowedInCallbacks = 1U << 2U,
  kLaunches = 1U << 3U,
  kKeepsLastError = 1U << 4U,
};

/// Bodies give either a CUresult or a cudaError_t, which are numbered alike.
cudaError_t enter_runtime(Function& function, const void* params, const void* caller,
                          int (*body)(const void*));

cudaError_t& last_error();
int current_device();
CUresult use_primary_context(int device);

bool uses_per_thread_stream();
/// What the call in progress means by this stream.
CUstream driver_stream(cudaStream_t stream);

/// The CUkernel of a host function, or of a cudaKernel_t. Null if unknown. Needs the lock.
CUkernel registered_kernel(const void* function);
const char* launched_runtime_symbol(const Function& function, const void* params);

}  // namespace sim

// NOLINTBEGIN(bugprone-macro-parentheses)
#define RUNTIME_ENTRY(name, version, traits, Params, body, ...)  \
  SIM_API_ENTRY(cudaError_t, enter_runtime, #name, entry_##name, \
                CUPTI_RUNTIME_TRACE_CBID_##name##_##version, traits, Params, body, __VA_ARGS__)

#define RUNTIME_API(name, version, traits, ...)                                           \
  static int do_##name(const name##_##version##_params& p);                               \
  RUNTIME_ENTRY(name, version, traits, name##_##version##_params, do_##name, __VA_ARGS__) \
  static int do_##name([[maybe_unused]] const name##_##version##_params& p)

/// Also exports the per-thread-stream form, `twin`.
#define RUNTIME_TWINS(name, version, twin, twin_version, traits, ...)                          \
  static int do_##name(const name##_##version##_params& p);                                    \
  RUNTIME_ENTRY(name, version, traits, name##_##version##_params, do_##name, __VA_ARGS__)      \
  RUNTIME_ENTRY(twin, twin_version, traits, name##_##version##_params, do_##name, __VA_ARGS__) \
  static int do_##name([[maybe_unused]] const name##_##version##_params& p)

#define RUNTIME_API_WITHOUT_PARAMETERS(name, version, traits)                                      \
  static int do_##name();                                                                          \
  SIM_API_ENTRY_WITHOUT_PARAMETERS(cudaError_t, enter_runtime, #name, entry_##name,                \
                                   CUPTI_RUNTIME_TRACE_CBID_##name##_##version, traits, do_##name) \
  static int do_##name()
// NOLINTEND(bugprone-macro-parentheses)
