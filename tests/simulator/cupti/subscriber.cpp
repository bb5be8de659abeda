// Subscribing, enabling callbacks, and the small queries.
#include <cupti_activity.h>
#include <cupti_driver_cbid.h>
#include <cupti_nvtx_cbid.h>
#include <cupti_runtime_cbid.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "core/callbacks.hpp"
#include "core/faults.hpp"
#include "core/teardown.hpp"
#include "cupti/entry.hpp"

namespace sim {
namespace {

static_assert(CUPTI_DRIVER_TRACE_CBID_SIZE <= Subscriber::kMaxIds);

bool turned_away = false;
const char* holder_name = "";

CUpti_SubscriberHandle subscriber_handle() { return reinterpret_cast<CUpti_SubscriberHandle>(&subscriber()); }

bool is_subscribed(CUpti_SubscriberHandle handle) {
  return handle == subscriber_handle() && subscriber().function != nullptr;
}

// Where the ids of CUPTI 11.4 and 12.8 end. 12.8 keeps the runtime's newer ids, since the simulated runtime
// is CUDA 13's, and its `<<<...>>>` has one of them.
uint32_t id_limit(CUpti_CallbackDomain domain) {
  const bool is_11 = has(Fault::cupti_11);
  if (!is_11 && !has(Fault::cupti_12)) return UINT32_MAX;
  switch (domain) {
    case CUPTI_CB_DOMAIN_DRIVER_API: return is_11 ? 650 : 782;
    case CUPTI_CB_DOMAIN_RUNTIME_API: return is_11 ? 426 : UINT32_MAX;
    case CUPTI_CB_DOMAIN_RESOURCE: return is_11 ? CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED + 1 : UINT32_MAX;
    case CUPTI_CB_DOMAIN_STATE: return is_11 ? 0 : UINT32_MAX;
    default: return UINT32_MAX;
  }
}

uint32_t newest_id_count(CUpti_CallbackDomain domain) {
  switch (domain) {
    case CUPTI_CB_DOMAIN_DRIVER_API: return CUPTI_DRIVER_TRACE_CBID_SIZE;
    case CUPTI_CB_DOMAIN_RUNTIME_API: return CUPTI_RUNTIME_TRACE_CBID_SIZE;
    case CUPTI_CB_DOMAIN_RESOURCE: return CUPTI_CBID_RESOURCE_SIZE;
    case CUPTI_CB_DOMAIN_SYNCHRONIZE: return CUPTI_CBID_SYNCHRONIZE_SIZE;
    case CUPTI_CB_DOMAIN_NVTX: return CUPTI_CBID_NVTX_SIZE;
    case CUPTI_CB_DOMAIN_STATE: return CUPTI_CBID_STATE_SIZE;
    default: return 0;
  }
}

uint32_t id_count(CUpti_CallbackDomain domain) { return std::min(newest_id_count(domain), id_limit(domain)); }

CUptiResult subscribe(CUpti_SubscriberHandle* handle, CUpti_CallbackFunc function, void* user,
                      const CUpti_SubscriberParams& names) {
  if (handle == nullptr || function == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  if (has(Fault::crash_in_subscribe)) std::raise(SIGSEGV);
  if (has(Fault::no_gpu)) return CUPTI_ERROR_UNKNOWN;
  if (has(Fault::old_driver)) return CUPTI_ERROR_NOT_INITIALIZED;
  turned_away = has(Fault::cupti_taken);
  if (turned_away || subscriber().function != nullptr) {
    if (names.oldSubscriberName != nullptr) {
      std::snprintf(names.oldSubscriberName, names.oldSubscriberSize, "%s",
                    turned_away ? "Nsight Systems" : holder_name);
    }
    return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  }
  subscriber() = {function, user, {}};
  holder_name = intern(names.subscriberName != nullptr ? names.subscriberName : "CUPTI");
  *handle = subscriber_handle();
  return CUPTI_SUCCESS;
}

CUptiResult give_stream_id(CUcontext context, CUstream handle, bool per_thread, uint32_t* id) {
  if (id == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  const Stream* stream = find_stream(handle, live_context(context), per_thread);
  if (stream == nullptr || (context != nullptr && handle_of(stream->context) != context)) {
    return CUPTI_ERROR_INVALID_STREAM;
  }
  *id = stream->id;
  return CUPTI_SUCCESS;
}

}  // namespace

void check_cupti_usable() {
  check_not_torn_down();
  if (driver_state() == DriverState::forked)
    violation("CUPTI's threads did not survive the fork; this can hang");
  if (turned_away && has(Fault::cupti_taken))
    violation("another tool holds CUPTI, and cuptiSubscribe said so");
}

extern "C" {

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* subscriber, CUpti_CallbackFunc callback, void* userdata) {
  SIM_ENTER(CUPTI_ERROR_UNKNOWN);
  return subscribe(subscriber, callback, userdata, {});
}

CUptiResult cuptiSubscribe_v2(CUpti_SubscriberHandle* subscriber, CUpti_CallbackFunc callback, void* userdata,
                              CUpti_SubscriberParams* pParams) {
  SIM_ENTER(CUPTI_ERROR_UNKNOWN);
  if (pParams == nullptr) return subscribe(subscriber, callback, userdata, {});
  if (pParams->structSize != CUpti_SubscriberParams_STRUCT_SIZE &&
      pParams->structSize != CUPTI_CALLBACK_STRUCT_SIZE(CUpti_SubscriberParams, oldSubscriberSize)) {
    violation("structSize is wrong");
  }
  if (pParams->oldSubscriberName != nullptr &&
      pParams->oldSubscriberSize < CUPTI_OLD_SUBSCRIBER_NAME_MIN_LEN) {
    violation("the buffer for the holder's name has fewer than 64 bytes");
  }
  return subscribe(subscriber, callback, userdata, *pParams);
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle subscriber) {
  SIM_ENTER(CUPTI_ERROR_UNKNOWN);
  check_cupti_usable();
  if (!is_subscribed(subscriber)) return CUPTI_ERROR_INVALID_PARAMETER;
  sim::subscriber().function = nullptr;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid) {
  SIM_ENTER(CUPTI_ERROR_UNKNOWN);
  if (!is_subscribed(subscriber) || cbid >= id_count(domain)) return CUPTI_ERROR_INVALID_PARAMETER;
  sim::subscriber().enabled[domain][cbid] = enable != 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t enable, CUpti_SubscriberHandle subscriber,
                              CUpti_CallbackDomain domain) {
  SIM_ENTER(CUPTI_ERROR_UNKNOWN);
  if (!is_subscribed(subscriber) || id_count(domain) == 0) return CUPTI_ERROR_INVALID_PARAMETER;
  sim::subscriber().enabled[domain].fill(enable != 0);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableAllDomains(uint32_t enable, CUpti_SubscriberHandle subscriber) {
  SIM_ENTER(CUPTI_ERROR_UNKNOWN);
  if (!is_subscribed(subscriber)) return CUPTI_ERROR_INVALID_PARAMETER;
  for (auto& domain : sim::subscriber().enabled) domain.fill(enable != 0);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t cbid, const char** name) {
  SIM_ENTER(CUPTI_ERROR_UNKNOWN);
  if (cbid >= id_limit(domain)) return CUPTI_ERROR_INVALID_PARAMETER;
  return real_cupti_call(domain, cbid, name);
}

CUptiResult cuptiGetVersion(uint32_t* version) {
  SIM_ENTER(CUPTI_ERROR_UNKNOWN);
  if (version == nullptr || (!has(Fault::cupti_11) && !has(Fault::cupti_12))) return real_cupti_call(version);
  *version = has(Fault::cupti_11) ? 14 : 26;  // CUDA 11.4 or 12.8
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char** str) {
  SIM_ENTER(CUPTI_ERROR_INVALID_PARAMETER);
  return real_cupti_call(result, str);
}

CUptiResult cuptiGetErrorMessage(CUptiResult result, const char** str) {
  SIM_ENTER(CUPTI_ERROR_INVALID_PARAMETER);
  return real_cupti_call(result, str);
}

CUptiResult cuptiGetLastError() {
  SIM_ENTER(CUPTI_ERROR_UNKNOWN);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t* timestamp) {
  SIM_ENTER(CUPTI_ERROR_UNKNOWN);
  if (timestamp == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  *timestamp = now_ns();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetContextId(CUcontext context, uint32_t* contextId) {
  SIM_ENTER(CUPTI_ERROR_UNKNOWN);
  if (contextId == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  if (context == nullptr || live_context(context) == nullptr) return CUPTI_ERROR_INVALID_CONTEXT;
  *contextId = live_context(context)->uid;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetDeviceId(CUcontext context, uint32_t* deviceId) {
  SIM_ENTER(CUPTI_ERROR_UNKNOWN);
  if (deviceId == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  if (live_context(context) == nullptr) return CUPTI_ERROR_INVALID_DEVICE;
  *deviceId = static_cast<uint32_t>(live_context(context)->device->index);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetStreamId(CUcontext context, CUstream stream, uint32_t* streamId) {
  SIM_ENTER(CUPTI_ERROR_UNKNOWN);
  return give_stream_id(context, stream, false, streamId);
}

CUptiResult cuptiGetStreamIdEx(CUcontext context, CUstream stream, uint8_t perThreadStream,
                               uint32_t* streamId) {
  SIM_ENTER(CUPTI_ERROR_UNKNOWN);
  return give_stream_id(context, stream, perThreadStream != 0, streamId);
}

}  // extern "C"
}  // namespace sim
