#include "nvidia/callbacks/callbacks.hpp"

#include <cuda.h>
#include <cupti_callbacks.h>
#include <cupti_driver_cbid.h>
#include <cupti_runtime_cbid.h>

#include <array>

#include "nvidia/callbacks/launch_arguments.hpp"
#include "nvidia/lifetime.hpp"
#include "nvidia/source/modules.hpp"

namespace kprof::nvidia {
namespace {

enum class Meaning : std::uint8_t {
  none,
  start_driver,
  kernel,
  graph,
  runtime_launch,
  copy,
  memset,
  begin_capture,
  end_capture,
  add_graph_node,
  instantiate_graph,
  destroy_graph,
  record_event,
  wait_for_event,
  synchronise,
  open_window,
  close_window,
  end_context,
  unload,
};

struct Hook {
  Meaning meaning = Meaning::none;
  bool per_thread = false;  // a _ptsz entry point, where the null stream is the thread's own
};

constexpr std::uint32_t first_driver_id_after_12_6 = 759;
constexpr std::uint32_t first_runtime_id_after_12_6 = 480;
using Hooks = std::array<Hook, 841>;  // by callback id

// Runtime launches arrive in the driver's domain too, and Triton bypasses the runtime.
constexpr Hooks driver_hooks = [] {
  Hooks hooks{};
#define KPROF_HOOK(call, meaning) hooks[CUPTI_DRIVER_TRACE_CBID_##call] = {Meaning::meaning, false}
#define KPROF_HOOK_BOTH(call, meaning) \
  KPROF_HOOK(call, meaning), hooks[CUPTI_DRIVER_TRACE_CBID_##call##_ptsz] = {Meaning::meaning, true}
  KPROF_HOOK(cuInit, start_driver);

  KPROF_HOOK_BOTH(cuLaunchKernel, kernel);
  KPROF_HOOK_BOTH(cuLaunchKernelEx, kernel);
  KPROF_HOOK_BOTH(cuLaunchCooperativeKernel, kernel);
  KPROF_HOOK(cuLaunchCooperativeKernelMultiDevice, kernel);
  KPROF_HOOK(cuLaunch, kernel);
  KPROF_HOOK(cuLaunchGrid, kernel);
  KPROF_HOOK(cuLaunchGridAsync, kernel);
  KPROF_HOOK_BOTH(cuGraphLaunch, graph);
  KPROF_HOOK_BOTH(cuStreamBeginCapture, begin_capture);
  KPROF_HOOK_BOTH(cuStreamBeginCapture_v2, begin_capture);
  KPROF_HOOK_BOTH(cuStreamBeginCaptureToGraph, begin_capture);
  KPROF_HOOK_BOTH(cuStreamEndCapture, end_capture);
  KPROF_HOOK(cuGraphAddKernelNode, add_graph_node);
  KPROF_HOOK(cuGraphAddKernelNode_v2, add_graph_node);
  KPROF_HOOK(cuGraphAddChildGraphNode, add_graph_node);
  KPROF_HOOK(cuGraphAddNode, add_graph_node);
  KPROF_HOOK(cuGraphAddNode_v2, add_graph_node);
  KPROF_HOOK(cuGraphInstantiate, instantiate_graph);
  KPROF_HOOK(cuGraphInstantiate_v2, instantiate_graph);
  KPROF_HOOK(cuGraphInstantiateWithFlags, instantiate_graph);
  KPROF_HOOK_BOTH(cuGraphInstantiateWithParams, instantiate_graph);
  KPROF_HOOK(cuGraphDestroy, destroy_graph);
  KPROF_HOOK(cuGraphExecDestroy, destroy_graph);
  KPROF_HOOK_BOTH(cuEventRecord, record_event);
  KPROF_HOOK_BOTH(cuEventRecordWithFlags, record_event);
  KPROF_HOOK_BOTH(cuStreamWaitEvent, wait_for_event);
  KPROF_HOOK(cuCtxSynchronize, synchronise);
  hooks[800] = {Meaning::synchronise, false};  // cuCtxSynchronize_v2, from CUDA 13 on
  KPROF_HOOK_BOTH(cuStreamSynchronize, synchronise);
  KPROF_HOOK(cuEventSynchronize, synchronise);
  KPROF_HOOK(cuProfilerStart, open_window);
  KPROF_HOOK(cuProfilerStop, close_window);
  KPROF_HOOK(cuCtxDestroy_v2, end_context);
  KPROF_HOOK(cuDevicePrimaryCtxReset, end_context);
  KPROF_HOOK(cuDevicePrimaryCtxReset_v2, end_context);
  KPROF_HOOK(cuModuleUnload, unload);
  KPROF_HOOK(cuLibraryUnload, unload);
#undef KPROF_HOOK
#undef KPROF_HOOK_BOTH

  // Every cuMemcpy* and cuMemset* since CUDA 3.2, by number:
  // ids never change, and older headers lack the last.
  const auto hook_all = [&hooks](std::uint32_t first, std::uint32_t last, std::uint32_t step,
                                 Meaning meaning) {
    for (std::uint32_t id = first; id <= last; id += step) hooks[id] = {meaning, false};
  };
  hook_all(276, 293, 1, Meaning::copy);
  hook_all(305, 306, 1, Meaning::copy);
  hook_all(318, 321, 1, Meaning::copy);
  hook_all(397, 410, 1, Meaning::copy);
  hook_all(418, 427, 1, Meaning::copy);
  hook_all(776, 779, 1, Meaning::copy);
  hook_all(796, 799, 1, Meaning::copy);
  hook_all(837, 840, 1, Meaning::copy);
  hook_all(216, 226, 2, Meaning::memset);
  hook_all(249, 254, 1, Meaning::memset);
  hook_all(411, 416, 1, Meaning::memset);
  hook_all(428, 433, 1, Meaning::memset);
  return hooks;
}();

// Without a context, the runtime's profiler calls never reach the driver. Nor need a launch that fails.
constexpr Hooks runtime_hooks = [] {
  Hooks hooks{};
#define KPROF_HOOK(call, meaning) hooks[CUPTI_RUNTIME_TRACE_CBID_##call] = {Meaning::meaning, false}
  hooks[505] =
      hooks[506] = {Meaning::runtime_launch, false};  // __cudaLaunchKernel: `<<<...>>>` from CUDA 13 on
  KPROF_HOOK(cudaLaunchKernel_v7000, runtime_launch);
  KPROF_HOOK(cudaLaunchKernel_ptsz_v7000, runtime_launch);
  KPROF_HOOK(cudaLaunchKernelExC_v11060, runtime_launch);
  KPROF_HOOK(cudaLaunchKernelExC_ptsz_v11060, runtime_launch);
  KPROF_HOOK(cudaLaunchCooperativeKernel_v9000, runtime_launch);
  KPROF_HOOK(cudaLaunchCooperativeKernel_ptsz_v9000, runtime_launch);
  KPROF_HOOK(cudaProfilerStart_v4000, open_window);
  KPROF_HOOK(cudaProfilerStop_v4000, close_window);
  KPROF_HOOK(cudaDeviceReset_v3020, end_context);
#undef KPROF_HOOK
  return hooks;
}();

constexpr std::array<std::uint32_t, 4> resource_hooks{
    CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
    CUPTI_CBID_RESOURCE_STREAM_DESTROY_STARTING, CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING};

// Whether the driver has refused work since this thread's last runtime launch began.
thread_local bool driver_refused = false;

// The runtime's results are zero for success too.
CUresult result_of(const CUpti_CallbackData& data) {
  return data.functionReturnValue != nullptr ? *static_cast<CUresult*>(data.functionReturnValue)
                                             : CUDA_SUCCESS;
}

WorkCall work_call(Kind kind, const CUpti_CallbackData& data) {
  WorkCall call;
  call.kind = kind;
  call.context = data.context;
  call.context_id = data.contextUid;
  call.correlation = data.correlationId;
  if (kind == Kind::kernel) call.symbol = data.symbolName;  // elsewhere it can be garbage
  return call;
}

void hear_entry(Listener& listener, Kind kind, std::uint32_t id, bool per_thread,
                const CUpti_CallbackData& data) {
  WorkCall call = work_call(kind, data);
  if (kind == Kind::kernel || kind == Kind::graph) read_launch(id, per_thread, data.functionParams, call);
  listener.work_begins(call);
}

void hear_work(Listener& listener, Kind kind, std::uint32_t id, bool per_thread,
               const CUpti_CallbackData& data) {
  if (data.callbackSite == CUPTI_API_ENTER) return hear_entry(listener, kind, id, per_thread, data);
  const bool succeeded = result_of(data) == CUDA_SUCCESS;
  if (!succeeded) driver_refused = true;
  listener.work_ends(data.correlationId, succeeded);
}

// The runtime may refuse a bad shape, or a kernel with no code for this GPU, without asking the driver.
void hear_runtime_refusal(Listener& listener, const CUpti_CallbackData& data) {
  if (driver_refused) return;
  WorkCall call = work_call(Kind::kernel, data);
  call.grid = call.block = {0, 0, 0};
  call.shape_known = false;
  listener.work_begins(call);
  listener.work_ends(call.correlation, false);
}

void hear_capture(Listener& listener, Hook hook, const CUpti_CallbackData& data) {
  const bool entering = data.callbackSite == CUPTI_API_ENTER;
  const Stream stream = leading_stream(data.functionParams, hook.per_thread);
  if (hook.meaning == Meaning::begin_capture) {
    if (entering) listener.capture_begins(data.context, stream);
    if (!entering && result_of(data) != CUDA_SUCCESS) listener.capture_ends(stream, nullptr);
  } else if (!entering && result_of(data) != CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD) {
    // A capture that was invalidated ends with an error.
    listener.capture_ends(stream,
                          result_of(data) == CUDA_SUCCESS ? captured_graph(data.functionParams) : nullptr);
  }
}

void hear_rare_call(Listener& listener, Hook hook, std::uint32_t id, const CUpti_CallbackData& data) {
  switch (hook.meaning) {
    case Meaning::graph: return hear_work(listener, Kind::graph, id, hook.per_thread, data);
    case Meaning::copy: return hear_work(listener, Kind::copy, id, false, data);
    case Meaning::memset: return hear_work(listener, Kind::memset, id, false, data);
    case Meaning::begin_capture:
    case Meaning::end_capture: return hear_capture(listener, hook, data);
    case Meaning::start_driver:
      return listener.driver_starts(data.callbackSite == CUPTI_API_EXIT && result_of(data) == CUDA_SUCCESS);
    case Meaning::unload: return listener.handles_die();
    default: break;
  }
  if (data.callbackSite != CUPTI_API_ENTER) {
    if (hook.meaning == Meaning::synchronise) return listener.wait_ends();
    if (hook.meaning != Meaning::instantiate_graph || result_of(data) != CUDA_SUCCESS) return;
    const Instantiation made = instantiation(data.functionParams);
    return listener.graph_instantiated(made.graph, made.executable);
  }
  if (hook.meaning == Meaning::add_graph_node) listener.graph_may_gain_kernel();
  if (hook.meaning == Meaning::destroy_graph) listener.graph_destroyed(destroyed_graph(data.functionParams));
  if (hook.meaning == Meaning::open_window) listener.window_opens();
  if (hook.meaning == Meaning::close_window) listener.window_closes();
  if (hook.meaning == Meaning::end_context) listener.context_may_end();
  if (hook.meaning == Meaning::record_event) {
    const EventUse use = recorded_event(data.functionParams, hook.per_thread);
    listener.event_recorded(use.event, use.stream);
  }
  if (hook.meaning == Meaning::wait_for_event) {
    const EventUse use = awaited_event(data.functionParams, hook.per_thread);
    listener.stream_waits(use.stream, use.event);
  }
}

void hear_resource(Listener& listener, std::uint32_t id, const CUpti_ResourceData& data) {
  if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED || id == CUPTI_CBID_RESOURCE_MODULE_PROFILED)
    return dispatch_module_callback(id, &data);
  if (id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING) dispatch_module_callback(id, &data);
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) return listener.context_begins(data.context);
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) listener.context_ends(data.context);
  listener.handles_die();
}

void hear_fatal_error(Listener& listener, const CUpti_StateData& data) {
  try {
    const char* cause =
        data.notification.message != nullptr ? data.notification.message : "it gave no reason";
    note_fatal_error({"cupti_failed",
                      "CUPTI stopped after a fatal error (" + std::to_string(data.notification.result) +
                          ": " + cause + "), so this process measures nothing more",
                      "Free some device memory, or collect fewer metrics, and run the program again."});
  } catch (const std::bad_alloc&) {
    return;
  }
  listener.cupti_fails();
}

}  // namespace

std::vector<CallbackId> wanted_callbacks() {
  std::vector<CallbackId> wanted;
  const auto want = [&](int domain, const Hooks& hooks, std::uint32_t first_optional) {
    for (std::uint32_t id = 0; id < hooks.size(); ++id) {
      if (hooks[id].meaning != Meaning::none && hooks[id].meaning != Meaning::synchronise)
        wanted.push_back({domain, id, id >= first_optional});
    }
  };
  want(CUPTI_CB_DOMAIN_DRIVER_API, driver_hooks, first_driver_id_after_12_6);
  want(CUPTI_CB_DOMAIN_RUNTIME_API, runtime_hooks, first_runtime_id_after_12_6);
  for (const auto id : resource_hooks) wanted.push_back({CUPTI_CB_DOMAIN_RESOURCE, id, false});
  wanted.push_back({CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR, false});
  return wanted;
}

std::vector<CallbackId> wait_callbacks() {
  std::vector<CallbackId> waits;
  for (std::uint32_t id = 0; id < driver_hooks.size(); ++id) {
    if (driver_hooks[id].meaning == Meaning::synchronise)
      waits.push_back({CUPTI_CB_DOMAIN_DRIVER_API, id, id >= first_driver_id_after_12_6});
  }
  return waits;
}

void dispatch_callback(Listener& listener, int domain, std::uint32_t id, const void* data) noexcept {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE)
    return hear_resource(listener, id, *static_cast<const CUpti_ResourceData*>(data));
  if (domain == CUPTI_CB_DOMAIN_STATE && id == CUPTI_CBID_STATE_FATAL_ERROR)
    return hear_fatal_error(listener, *static_cast<const CUpti_StateData*>(data));
  const bool is_driver = domain == CUPTI_CB_DOMAIN_DRIVER_API;
  if ((!is_driver && domain != CUPTI_CB_DOMAIN_RUNTIME_API) || id >= driver_hooks.size()) return;
  const Hook hook = (is_driver ? driver_hooks : runtime_hooks)[id];
  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  if (hook.meaning == Meaning::kernel) return hear_work(listener, Kind::kernel, id, hook.per_thread, call);
  if (hook.meaning != Meaning::runtime_launch) return hear_rare_call(listener, hook, id, call);
  if (call.callbackSite == CUPTI_API_ENTER) {
    driver_refused = false;
  } else if (result_of(call) != CUDA_SUCCESS) {
    hear_runtime_refusal(listener, call);
  }
}

}  // namespace kprof::nvidia
