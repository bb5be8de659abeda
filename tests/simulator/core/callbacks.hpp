// CUPTI's one subscriber, and the callbacks that it gets.
#pragma once

#include <cupti_callbacks.h>

#include <array>
#include <cstdint>

#include "core/call.hpp"

namespace sim {

struct Subscriber {
  static constexpr size_t kMaxIds = 2048;
  CUpti_CallbackFunc function;
  void* user;
  std::array<std::array<bool, kMaxIds>, CUPTI_CB_DOMAIN_SIZE> enabled;
};
Subscriber& subscriber();

/// Lets go of the lock while the subscriber runs.
void notify(CUpti_CallbackDomain domain, uint32_t id, const void* data);
void notify_resource(CUpti_CallbackIdResource id, Context* context, CUstream stream = nullptr,
                     void* descriptor = nullptr);

/// The enter and exit callbacks of one driver or runtime API call.
class ApiCallbacks {
 public:
  /// Outside launches `symbolName` is non-null garbage.
  static const char* const kNoSymbol;

  ApiCallbacks(CUpti_CallbackDomain domain, const Function& function, const void* params, const char* symbol);
  void exit(void* result);

 private:
  void send(CUpti_ApiCallbackSite site);

  CUpti_CallbackDomain domain_;
  uint32_t id_;
  uint64_t correlation_data_ = 0;
  CUpti_CallbackData data_{};
};

}  // namespace sim
