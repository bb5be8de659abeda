#include "core/callbacks.hpp"

#include "core/machine.hpp"

namespace sim {

const char* const ApiCallbacks::kNoSymbol = reinterpret_cast<const char*>(uintptr_t{0x18});

Subscriber& subscriber() {
  static Subscriber only{};
  return only;
}

void notify(CUpti_CallbackDomain domain, uint32_t id, const void* data) {
  const Subscriber& listener = subscriber();
  if (listener.function == nullptr || !listener.enabled[domain][id]) return;
  const CUpti_CallbackFunc function = listener.function;
  void* const user = listener.user;

  Thread& thread = this_thread();
  const bool in_runtime = thread.in_runtime;
  const uint32_t correlation_id = thread.correlation_id;
  const CUpti_CallbackDomain outer_domain = thread.callback_domain;
  thread.in_runtime = false;
  thread.callback_domain = domain;
  {
    const Unlocked unlocked;
    function(user, domain, id, data);
  }
  thread.in_runtime = in_runtime;
  thread.correlation_id = correlation_id;
  thread.callback_domain = outer_domain;
}

void notify_resource(CUpti_CallbackIdResource id, Context* context, CUstream stream, void* descriptor) {
  const CUpti_ResourceData data{handle_of(context), {stream}, descriptor};
  notify(CUPTI_CB_DOMAIN_RESOURCE, id, &data);
}

ApiCallbacks::ApiCallbacks(CUpti_CallbackDomain domain, const Function& function, const void* params,
                           const char* symbol)
    : domain_(domain), id_(function.callback_id) {
  static uint32_t last_correlation_id = 0;
  Thread& thread = this_thread();
  // A runtime call and the driver calls that it makes share one id.
  if (!thread.in_runtime) thread.correlation_id = ++last_correlation_id;
  data_.functionName = function.name;
  data_.functionParams = params;
  data_.symbolName = symbol;
  data_.correlationData = &correlation_data_;
  data_.correlationId = thread.correlation_id;
  send(CUPTI_API_ENTER);
}

void ApiCallbacks::exit(void* result) {
  data_.functionReturnValue = result;
  send(CUPTI_API_EXIT);
}

void ApiCallbacks::send(CUpti_ApiCallbackSite site) {
  if (subscriber().function == nullptr) return;
  Context* context = live_context();
  data_.callbackSite = site;
  data_.context = handle_of(context);
  data_.contextUid = context != nullptr ? context->uid : 0;
  Thread& thread = this_thread();
  const bool outer = thread.in_enter_callback;
  thread.in_enter_callback = site == CUPTI_API_ENTER;
  notify(domain_, id_, &data_);
  thread.in_enter_callback = outer;
}

}  // namespace sim
