#include "core/teardown.hpp"

#include <cxxabi.h>

#include <atomic>
#include <set>
#include <string>

#include "core/callbacks.hpp"
#include "core/machine.hpp"

namespace sim {
namespace {

// Set without the lock, which a signal handler that calls exit may have interrupted.
std::atomic<const char*> destroyed_facility{nullptr};
bool has_finalised = false;

}  // namespace

void register_teardown(const char* facility) {
  struct Facilities : std::set<std::string> {};
  if (!immortal<Facilities>().insert(facility).second) return;
  const auto destroy = [](void* name) { destroyed_facility = static_cast<const char*>(name); };
  abi::__cxa_atexit(destroy, const_cast<char*>(facility), nullptr);
}

void check_not_torn_down() {
  if (destroyed_facility != nullptr)
    violation(std::string("an exit handler has already destroyed CUPTI's state for ") +
              destroyed_facility.load());
  if (has_finalised) violation("CUPTI has finalised itself after a fatal error, and its objects are gone");
}

void fail_fatally(CUptiResult result, const char* message) {
  has_refused_a_call() = true;
  CUpti_StateData data{};
  data.notification = {result, message};
  notify(CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR, &data);
  has_finalised = true;
  subscriber().function = nullptr;
  machine().tracer = nullptr;
  for (Context& context : machine().contexts) context.profiler = nullptr;
  for (Device& device : machine().devices) device.sampler = nullptr;
}

}  // namespace sim
