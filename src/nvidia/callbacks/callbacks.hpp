#pragma once

#include <cstdint>
#include <vector>

#include "nvidia/callbacks/subscriber.hpp"

// Which of CUPTI's callbacks kprof hears, and what each means.
namespace kprof::nvidia {

struct CallbackId {
  int domain;
  std::uint32_t id;
  bool optional;  ///< Newer than CUDA 12.6, so an older CUPTI may refuse it.
};

std::vector<CallbackId> wanted_callbacks();
/// Those behind Listener::wait_ends, which few sessions need.
std::vector<CallbackId> wait_callbacks();

/// Enables one more callback in CUPTI's resource domain, for the rest of the subscription if there is one.
/// Throws Trouble.
void enable_resource_callback(std::uint32_t id);

/// `data` is what CUPTI passes for that domain.
void dispatch_callback(Listener& listener, int domain, std::uint32_t id, const void* data) noexcept;

}  // namespace kprof::nvidia
