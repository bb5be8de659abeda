#include "cudart/entry.hpp"

#include <mutex>
#include <set>

#include "core/callbacks.hpp"
#include "core/machine.hpp"

namespace sim {
namespace {

int prepare(unsigned traits) {
  if ((traits & (kInitialises | kBinds)) == 0) return CUDA_SUCCESS;
  const bool initialised = driver_state() == DriverState::initialised;
  if (initialised && ((traits & kBinds) == 0 || live_context() != nullptr)) return CUDA_SUCCESS;
  const Unlocked unlocked;
  const CUresult result = initialised ? CUDA_SUCCESS : cuInit(0);
  return result != CUDA_SUCCESS || (traits & kBinds) == 0 ? result : use_primary_context(current_device());
}

}  // namespace

cudaError_t enter_runtime(Function& function, const void* params, const void* caller,
                          int (*body)(const void*)) {
  Call call(function, caller, true);
  if (in_callback() && (function.traits & kAllowedInCallbacks) == 0) {
    violation("this CUDA call is not supported inside a CUPTI callback");
  }
  const bool launches = (function.traits & kLaunches) != 0;
  ApiCallbacks callbacks(CUPTI_CB_DOMAIN_RUNTIME_API, function, params,
                         launches ? launched_runtime_symbol(function, params) : ApiCallbacks::kNoSymbol);
  call.log_event();

  this_thread().in_runtime = true;
  int code = call.must_fail() ? cudaErrorUnknown : prepare(function.traits);
  if (code == cudaSuccess) {
    const Unlocked unlocked;
    code = body(params);
  }
  this_thread().in_runtime = false;

  auto result = static_cast<cudaError_t>(code);
  if (result != cudaSuccess && (function.traits & kKeepsLastError) == 0) last_error() = result;
  callbacks.exit(&result);
  return result;
}

cudaError_t& last_error() {
  static thread_local cudaError_t error = cudaSuccess;
  return error;
}

int current_device() {
  const Locked lock;
  const Context* context = current_context();
  return context != nullptr ? context->device->index : 0;
}

// The runtime holds one reference to each primary context, however many threads use it.
CUresult use_primary_context(int device) {
  struct Retained : std::set<int> {
    std::recursive_mutex mutex;
  };
  auto& retained = immortal<Retained>();
  const std::lock_guard lock(retained.mutex);
  CUcontext context = nullptr;
  const CUresult result = cuDevicePrimaryCtxRetain(&context, device);
  if (result != CUDA_SUCCESS) return result;
  if (!retained.insert(device).second) {
    const Locked state_lock;
    --find_device(device)->primary_retains;
  }
  return cuCtxSetCurrent(context);
}

bool uses_per_thread_stream() { return this_thread().call->function().per_thread_stream; }

CUstream driver_stream(cudaStream_t stream) {
  return stream == nullptr && uses_per_thread_stream() ? CU_STREAM_PER_THREAD : stream;
}

}  // namespace sim
