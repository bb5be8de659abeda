#include "cuda/entry.hpp"

#include "core/callbacks.hpp"
#include "core/faults.hpp"
#include "core/kernels.hpp"
#include "core/nvidia.hpp"

namespace sim {
namespace {

bool has_trait(const Function& function, unsigned trait) { return (function.traits & trait) == trait; }

void check_allowed_in_callback(const Function& function) {
  if (has_trait(function, kQuery) || has_trait(function, kAttribute)) return;
  const CUpti_CallbackDomain domain = this_thread().callback_domain;
  if (!has_trait(function, kSync)) violation("this CUDA call is not supported inside a CUPTI callback");
  if (domain != CUPTI_CB_DOMAIN_DRIVER_API && domain != CUPTI_CB_DOMAIN_RUNTIME_API) {
    violation("only driver and runtime API callbacks may synchronise");
  }
}

const char* launched_symbol(const Function& function, const void* params) {
  switch (function.callback_id) {
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx:
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz:
      return symbol_of(static_cast<const cuLaunchKernelEx_params*>(params)->f);
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernelMultiDevice: {
      const auto* list =
          static_cast<const cuLaunchCooperativeKernelMultiDevice_params*>(params)->launchParamsList;
      return list != nullptr ? symbol_of(list->function) : nullptr;
    }
    default: return symbol_of(*static_cast<const CUfunction*>(params));  // the others start with `f`
  }
}

CUresult refusal(const Call& call) {
  const Function& function = call.function();
  if (call.must_fail()) {
    if (has_trait(function, kAllocates)) return CUDA_ERROR_OUT_OF_MEMORY;
    return has_trait(function, kLaunch) ? CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES : CUDA_ERROR_UNKNOWN;
  }
  if (has_trait(function, kNeedsInit) && driver_state() != DriverState::initialised) {
    return CUDA_ERROR_NOT_INITIALIZED;
  }
  if (has_trait(function, kAttribute) && in_callback() && has(Fault::no_attributes_in_callback)) {
    return CUDA_ERROR_NOT_PERMITTED;
  }
  if (!has_trait(function, kNeedsContext)) return CUDA_SUCCESS;
  const Context* context = current_context();
  if (context == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
  if (!context->alive) return CUDA_ERROR_CONTEXT_IS_DESTROYED;
  return context->faulted && !has_trait(function, kQuery) ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_SUCCESS;
}

}  // namespace

CUresult enter_driver(Function& function, const void* params, const void* caller,
                      CUresult (*body)(const void*)) {
  if (inside_nvidia()) return CUDA_ERROR_NO_DEVICE;  // its host side works best as on a machine with no GPU
  Call call(function, caller);
  if (in_callback()) check_allowed_in_callback(function);
  const bool is_launch = has_trait(function, kLaunch);
  if (!in_callback()) this_thread().launch_escapes_tracing = false;
  ApiCallbacks callbacks(CUPTI_CB_DOMAIN_DRIVER_API, function, params,
                         is_launch ? launched_symbol(function, params) : ApiCallbacks::kNoSymbol);
  CUresult result = refusal(call);
  if (result == CUDA_SUCCESS) {
    if (has_trait(function, kSync)) call.event().kind = "sync";
    result = body(params);
  }
  call.log_event();
  callbacks.exit(&result);
  return result;
}

Stream* stream_argument(CUstream handle) {
  return find_stream(handle, live_context(), this_thread().call->function().per_thread_stream);
}

CUresult submit_to(CUstream handle, const Operation& operation) {
  Stream* stream = stream_argument(handle);
  return stream != nullptr ? submit(operation, *stream) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult synchronize(Context& context) {
  if (context.open_captures == 0) return wait_for(context);
  if (this_event().direct)
    violation("it synchronises while a stream capture is open, which breaks the capture");
  for (const Stream* stream : context.streams) {
    if (stream->capture != nullptr) stream->capture->invalidated = true;
  }
  return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
}

}  // namespace sim
