#include "nvidia/nvtx/emitter.hpp"

#include <nvtx3/nvToolsExt.h>

namespace kprof::nvidia {

const char* const own_nvtx_domain = "kprof";

namespace {

nvtxDomainHandle_t emitting_domain() {
  static auto* const domain = nvtxDomainCreateA(own_nvtx_domain);
  return domain;
}

nvtxEventAttributes_t event_named(const std::string& name) {
  nvtxEventAttributes_t event{};
  event.version = NVTX_VERSION;
  event.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  event.messageType = NVTX_MESSAGE_TYPE_ASCII;
  event.message.ascii = name.c_str();
  return event;
}

}  // namespace

void emit_nvtx_push(const std::string& name) {
  const nvtxEventAttributes_t event = event_named(name);
  nvtxDomainRangePushEx(emitting_domain(), &event);
}

void emit_nvtx_pop() { nvtxDomainRangePop(emitting_domain()); }

std::uint64_t emit_nvtx_start(const std::string& name) {
  const nvtxEventAttributes_t event = event_named(name);
  return nvtxDomainRangeStartEx(emitting_domain(), &event);
}

void emit_nvtx_end(std::uint64_t id) { nvtxDomainRangeEnd(emitting_domain(), id); }

}  // namespace kprof::nvidia
