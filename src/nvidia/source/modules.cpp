#include "nvidia/source/modules.hpp"

#include <cupti_callbacks.h>
#include <cupti_pcsampling.h>

#include "base/mutex.hpp"
#include "nvidia/call.hpp"
#include "nvidia/callbacks/callbacks.hpp"

namespace kprof::nvidia {
namespace {

struct ModuleAudience {
  base::Mutex mutex;
  std::weak_ptr<ModuleListener> listener KPROF_GUARDED_BY(mutex);
};

ModuleAudience& module_audience() {
  static auto* const only = new ModuleAudience;
  return *only;
}

std::shared_ptr<ModuleListener> module_listener() {
  ModuleAudience& audience = module_audience();
  const base::Lock lock(audience.mutex);
  return audience.listener.lock();
}

}  // namespace

// Every subscription hears of unloading already.
void listen_to_modules(const std::shared_ptr<ModuleListener>& listener) {
  {
    ModuleAudience& audience = module_audience();
    const base::Lock lock(audience.mutex);
    audience.listener = listener;
  }
  enable_resource_callback(CUPTI_CBID_RESOURCE_MODULE_LOADED);
  enable_resource_callback(CUPTI_CBID_RESOURCE_MODULE_PROFILED);
}

void dispatch_module_callback(std::uint32_t id, const void* data) noexcept {
  try {
    const auto listener = module_listener();
    if (!listener) return;
    const auto& resource = *static_cast<const CUpti_ResourceData*>(data);
    const auto* module = static_cast<const CUpti_ModuleResourceData*>(resource.resourceDescriptor);
    if (module == nullptr) return;
    ModuleEvent event;
    if (id == CUPTI_CBID_RESOURCE_MODULE_PROFILED) event.type = ModuleEvent::Type::profiled;
    if (id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING) event.type = ModuleEvent::Type::unloading;
    event.module = {resource.context, module->moduleId};
    if (module->pCubin != nullptr) event.cubin = {module->pCubin, module->cubinSize};
    listener->hear(event);
  } catch (const std::bad_alloc&) {
    // There is no room for a copy. A record that needs this cubin says that it is missing.
  }
}

std::uint32_t cubin_crc(std::string_view cubin) {
  Padded<CUpti_GetCubinCrcParams> params{};
  params.size = offsetof(CUpti_GetCubinCrcParams, cubinCrc) + sizeof params.cubinCrc;
  params.cubinSize = cubin.size();
  params.cubin = cubin.data();
  KPROF_CUPTI(cuptiGetCubinCrc)(&params);
  return static_cast<std::uint32_t>(params.cubinCrc);
}

}  // namespace kprof::nvidia
