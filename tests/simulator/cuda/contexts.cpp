// Primary and created contexts, and each thread's stack of them.
#include "core/callbacks.hpp"
#include "cuda/entry.hpp"

namespace sim {
namespace {

CUresult push_context(Context* context) {
  Thread& thread = this_thread();
  if (context == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
  if (thread.context_depth == thread.contexts.size()) violation("contexts are pushed and never popped");
  thread.contexts[thread.context_depth++] = context;
  return CUDA_SUCCESS;
}

bool is_primary(const Context& context) { return context.device->primary == &context; }

// A destroyed context's handle is used again, as on hardware.
Context& vacant_context() {
  for (Context& context : machine().contexts) {
    if (!context.alive && !is_primary(context)) return context;
  }
  return machine().contexts.emplace_back();
}

CUresult create_current_context(CUcontext* target, CUdevice index) {
  Device* device = find_device(index);
  if (device == nullptr) return CUDA_ERROR_INVALID_DEVICE;
  if (target == nullptr) return CUDA_ERROR_INVALID_VALUE;
  Context& context = vacant_context();
  push_context(&context);
  create_context(context, *device);
  return give(target, handle_of(&context));
}

CUresult synchronize_and_notify(Context* context) {
  if (context == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
  const CUresult result = synchronize(*context);
  const CUpti_SynchronizeData data{handle_of(context), nullptr};
  if (result == CUDA_SUCCESS)
    notify(CUPTI_CB_DOMAIN_SYNCHRONIZE, CUPTI_CBID_SYNCHRONIZE_CONTEXT_SYNCHRONIZED, &data);
  return result;
}

}  // namespace

DRIVER_API(cuDevicePrimaryCtxRetain, kNeedsInit | kAllocates, pctx, dev) {
  Device* device = find_device(p.dev);
  if (device == nullptr) return CUDA_ERROR_INVALID_DEVICE;
  ++device->primary_retains;
  if (!device->primary->alive) create_context(*device->primary, *device);
  return give(p.pctx, handle_of(device->primary));
}

DRIVER_TWINS(cuDevicePrimaryCtxRelease_v2, cuDevicePrimaryCtxRelease, kNeedsInit, dev) {
  Device* device = find_device(p.dev);
  if (device == nullptr) return CUDA_ERROR_INVALID_DEVICE;
  if (device->primary_retains == 0) return CUDA_ERROR_INVALID_CONTEXT;
  if (--device->primary_retains == 0 && device->primary->alive) destroy_context(*device->primary);
  return CUDA_SUCCESS;
}

DRIVER_TWINS(cuDevicePrimaryCtxReset_v2, cuDevicePrimaryCtxReset, kNeedsInit, dev) {
  const Device* device = find_device(p.dev);
  if (device == nullptr) return CUDA_ERROR_INVALID_DEVICE;
  if (device->primary->alive) destroy_context(*device->primary);
  return CUDA_SUCCESS;
}

DRIVER_API(cuDevicePrimaryCtxGetState, kNeedsInit | kQuery, dev, flags, active) {
  const Device* device = find_device(p.dev);
  if (device == nullptr) return CUDA_ERROR_INVALID_DEVICE;
  give(p.flags, 0);
  return give(p.active, device->primary->alive);
}

DRIVER_TWINS(cuCtxCreate_v2, cuCtxCreate, kNeedsInit | kAllocates, pctx, flags, dev) {
  return create_current_context(p.pctx, p.dev);
}

DRIVER_API(cuCtxCreate_v3, kNeedsInit | kAllocates, pctx, paramsArray, numParams, flags, dev) {
  return create_current_context(p.pctx, p.dev);
}

DRIVER_API(cuCtxCreate_v4, kNeedsInit | kAllocates, pctx, ctxCreateParams, flags, dev) {
  return create_current_context(p.pctx, p.dev);
}

DRIVER_TWINS(cuCtxDestroy_v2, cuCtxDestroy, kNeedsInit, ctx) {
  Context* context = find_context(p.ctx);
  if (context == nullptr || !context->alive || is_primary(*context)) return CUDA_ERROR_INVALID_CONTEXT;
  destroy_context(*context);
  if (current_context() == context) --this_thread().context_depth;
  return CUDA_SUCCESS;
}

DRIVER_TWINS(cuCtxPushCurrent_v2, cuCtxPushCurrent, kNeedsInit | kQuery, ctx) {
  return push_context(find_context(p.ctx));
}

DRIVER_TWINS(cuCtxPopCurrent_v2, cuCtxPopCurrent, kNeedsInit | kQuery, pctx) {
  if (current_context() == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
  give(p.pctx, handle_of(current_context()));
  --this_thread().context_depth;
  return CUDA_SUCCESS;
}

DRIVER_API(cuCtxSetCurrent, kNeedsInit, ctx) {
  Context* context = find_context(p.ctx);
  if (p.ctx != nullptr && context == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
  if (current_context() != nullptr) --this_thread().context_depth;
  return context != nullptr ? push_context(context) : CUDA_SUCCESS;
}

// It gives a primary context that has been reset, too.
DRIVER_API(cuCtxGetCurrent, kNeedsInit | kQuery, pctx) { return give(p.pctx, handle_of(current_context())); }

// A primary context that has been reset may still name its device, so this is no test of life.
DRIVER_API(cuCtxGetDevice, kNeedsInit | kQuery, device) {
  const Context* context = current_context();
  if (context == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
  if (!context->alive && !is_primary(*context)) return CUDA_ERROR_CONTEXT_IS_DESTROYED;
  return give(p.device, context->device->index);
}

DRIVER_API(cuCtxGetDevice_v2, kNeedsInit | kQuery, device, ctx) {
  const Context* context = live_context(p.ctx);
  return context != nullptr ? give(p.device, context->device->index) : CUDA_ERROR_INVALID_CONTEXT;
}

DRIVER_API(cuCtxGetId, kNeedsInit | kQuery, ctx, ctxId) {
  const Context* context = live_context(p.ctx);
  return context != nullptr ? give(p.ctxId, context->uid) : CUDA_ERROR_INVALID_CONTEXT;
}

DRIVER_API(cuCtxGetApiVersion, kNeedsInit, ctx, version) {
  constexpr unsigned kCurrentApiVersion = 3020;
  return live_context(p.ctx) != nullptr ? give(p.version, kCurrentApiVersion) : CUDA_ERROR_INVALID_CONTEXT;
}

DRIVER_API_WITHOUT_PARAMETERS(cuCtxSynchronize, kNeedsContext | kSync) {
  return synchronize_and_notify(live_context());
}

DRIVER_API(cuCtxSynchronize_v2, kNeedsInit | kSync, ctx) {
  return synchronize_and_notify(live_context(p.ctx));
}

// They gate nothing by themselves: a tool sees them through callbacks.
DRIVER_API_WITHOUT_PARAMETERS(cuProfilerStart, kNeedsContext) { return CUDA_SUCCESS; }
DRIVER_API_WITHOUT_PARAMETERS(cuProfilerStop, kNeedsContext) { return CUDA_SUCCESS; }

}  // namespace sim
