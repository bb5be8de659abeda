// How a driver API function is defined: its name, traits and parameter names, then a body over `p`.
#pragma once

#include <cuda.h>
#include <cupti.h>

#include "core/call.hpp"
#include "core/machine.hpp"
#include "core/signature.hpp"

namespace sim {

enum DriverTrait : unsigned {
  kAnyTime = 0,
  kNeedsInit = 1U << 0U,
  kNeedsContext = kNeedsInit | 1U << 1U,
  kQuery = 1U << 2U,      ///< Granted inside callbacks.
  kAttribute = 1U << 3U,  ///< Granted inside callbacks, unless a fault says no.
  kSync = 1U << 4U,       ///< Allowed inside API callbacks.
  kLaunch = 1U << 5U,
  kAllocates = 1U << 6U,
};

CUresult enter_driver(Function& function, const void* params, const void* caller,
                      CUresult (*body)(const void*));

/// The stream that the call in progress means by this handle, or null.
Stream* stream_argument(CUstream handle);
CUresult submit_to(CUstream handle, const Operation& operation);

/// Waiting for a context during a capture fails and spoils the capture. A tool must never cause that.
CUresult synchronize(Context& context);

template <class Target, class Value>
CUresult give(Target* target, Value value) {
  if (target == nullptr) return CUDA_ERROR_INVALID_VALUE;
  *target = static_cast<Target>(value);
  return CUDA_SUCCESS;
}

template <class Handle>
CUresult give_handle(Handle* target, void* object) {
  return give(target, object);
}

}  // namespace sim

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DRIVER_API(name, traits, ...)                                                                \
  static CUresult do_##name(const name##_params& p);                                                 \
  SIM_API_ENTRY(CUresult, enter_driver, #name, entry_##name, CUPTI_DRIVER_TRACE_CBID_##name, traits, \
                name##_params, do_##name, __VA_ARGS__)                                               \
  static CUresult do_##name([[maybe_unused]] const name##_params& p)

/// Also exports `twin`, an older version or the per-thread-stream form, which has the same parameters.
#define DRIVER_TWINS(name, twin, traits, ...)                                                        \
  static CUresult do_##name(const name##_params& p);                                                 \
  SIM_API_ENTRY(CUresult, enter_driver, #name, entry_##name, CUPTI_DRIVER_TRACE_CBID_##name, traits, \
                name##_params, do_##name, __VA_ARGS__)                                               \
  SIM_API_ENTRY(CUresult, enter_driver, #twin, entry_##twin, CUPTI_DRIVER_TRACE_CBID_##twin, traits, \
                name##_params, do_##name, __VA_ARGS__)                                               \
  static CUresult do_##name([[maybe_unused]] const name##_params& p)

#define DRIVER_API_WITHOUT_PARAMETERS(name, traits)                                   \
  static CUresult do_##name();                                                        \
  SIM_API_ENTRY_WITHOUT_PARAMETERS(CUresult, enter_driver, #name, entry_##name,       \
                                   CUPTI_DRIVER_TRACE_CBID_##name, traits, do_##name) \
  static CUresult do_##name()
// NOLINTEND(bugprone-macro-parentheses)
