#pragma once

#include "cuda/entry.hpp"

namespace sim {

struct LaunchRequest {
  const void* function = nullptr;
  Extent grid{}, block{};
  uint32_t dynamic_shared = 0;
  Extent cluster{};
  bool cooperative = false;
};

/// Checks a launch as the driver does, and makes an operation of it.
CUresult prepare_launch(const LaunchRequest& request, const Context& context, Operation& kernel);

}  // namespace sim
