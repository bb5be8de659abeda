#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "nvidia/driver.hpp"

// The cubins of the program's modules, which CUPTI shows only in callbacks.
namespace kprof::nvidia {

struct ModuleEvent {
  enum class Type : std::uint8_t {
    loaded,
    profiled,  ///< One of its kernels is being sampled. This also comes for a module that was loaded unheard.
    unloading,
  };
  using Id = std::pair<ContextHandle, std::uint32_t>;

  Type type = Type::loaded;
  Id module;
  std::string_view cubin;  ///< After any JIT compilation. It dies with the callback, and may be empty.
};

class ModuleListener {
 public:
  /// Called on any thread, also inside a launch and inside kprof's own calls. The driver may hold locks, so
  /// it must neither wait nor call CUDA or CUPTI.
  virtual void hear(const ModuleEvent& event) = 0;
  virtual ~ModuleListener() = default;
};

/// Tells `listener` of modules from now until it is destroyed, the subscription ends, or another listener
/// takes its place. Throws Trouble.
void listen_to_modules(const std::shared_ptr<ModuleListener>& listener);
/// For one of CUPTI's three module callbacks. `data` is its CUpti_ResourceData.
void dispatch_module_callback(std::uint32_t id, const void* data) noexcept;

/// What CUPTI's records call this cubin. Not for a module's callback, where it can deadlock. Throws Trouble.
std::uint32_t cubin_crc(std::string_view cubin);

}  // namespace kprof::nvidia
