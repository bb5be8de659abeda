#include "nvidia/callbacks/subscriber.hpp"

#include <cupti_callbacks.h>
#include <cupti_driver_cbid.h>
#include <cupti_runtime_cbid.h>

#include <utility>

#include "nvidia/call.hpp"
#include "nvidia/callbacks/callbacks.hpp"
#include "nvidia/platform.hpp"

namespace kprof::nvidia {
namespace {

void CUPTIAPI on_callback(void* listener, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                          const void* data) {
  dispatch_callback(*static_cast<Listener*>(listener), domain, id, data);
}

CUpti_SubscriberHandle subscribe(Listener& listener) {
  require_driver();
  require_driver_for_cupti();
  if (const auto obstacle = tegra_obstacle()) throw Trouble(*obstacle);

  CUpti_SubscriberHandle handle = nullptr;
  const auto& call = KPROF_CUPTI(cuptiSubscribe);
  const CUptiResult result = call.raw(&handle, on_callback, &listener);
  // CUPTI has only these two answers for a driver that cannot start. The driver itself knows why.
  if (result == CUPTI_ERROR_UNKNOWN || result == CUPTI_ERROR_NOT_INITIALIZED) initialise_driver();
  call.check(result);
  return handle;
}

bool is_newer_than_11_4(const CallbackId& callback) {
  switch (callback.domain) {
    case CUPTI_CB_DOMAIN_DRIVER_API: return callback.id >= CUPTI_DRIVER_TRACE_CBID_cuGraphNodeSetEnabled;
    case CUPTI_CB_DOMAIN_RUNTIME_API:
      return callback.id >= CUPTI_RUNTIME_TRACE_CBID_cudaGraphNodeSetEnabled_v11060;
    case CUPTI_CB_DOMAIN_RESOURCE: return callback.id > CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED;
    default: return true;
  }
}

// A CUPTI refuses the callbacks that came after it, which a program of its release has no use for.
bool may_be_refused(const CallbackId& callback) {
  return callback.optional || (!cupti_has_counters() && is_newer_than_11_4(callback));
}

}  // namespace

Subscriber::Subscriber(Listener& listener) : handle_(subscribe(listener)) {
  try {
    const auto& enable = KPROF_CUPTI(cuptiEnableCallback);
    for (const CallbackId& callback : wanted_callbacks()) {
      const CUptiResult result =
          enable.raw(1, handle_, static_cast<CUpti_CallbackDomain>(callback.domain), callback.id);
      if (result != CUPTI_ERROR_INVALID_PARAMETER || !may_be_refused(callback)) enable.check(result);
    }
  } catch (...) {
    unsubscribe();
    throw;
  }
}

Subscriber::~Subscriber() {
  try {
    unsubscribe();
  } catch (const std::exception&) {
    // The listener outlives the subscription, so the only harm is that nobody else can subscribe.
  }
}

void Subscriber::unsubscribe() {
  if (handle_ == nullptr) return;
  KPROF_CUPTI(cuptiUnsubscribe)(handle_);
  handle_ = nullptr;
}

}  // namespace kprof::nvidia
