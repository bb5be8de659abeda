// NVIDIA's real host libraries, and the params structs that CUPTI and NVPERF calls take.
#pragma once

#include <cstddef>

#include "core/call.hpp"

namespace sim {

/// Both let go of the lock while they load the library. Null if it lacks the function.
void* real_cupti_function(const char* name);
void* real_nvperf_function(const char* name);

/// Set while NVIDIA's code runs. What it asks of the simulated driver is not the program's doing.
bool& inside_nvidia();

template <class Result, class... Arguments>
Result call_nvidia(void* function, Result if_missing, Arguments... arguments) {
  if (function == nullptr) return if_missing;
  const Unlocked unlocked;
  inside_nvidia() = true;
  const Result result = reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
  inside_nvidia() = false;
  return result;
}

/// `structSize` must be the header's, or that of the oldest supported CUPTI, and `pPriv` null. Where a
/// newer CUPTI writes past a struct of that size, so does this, and the bytes there must be zero already.
void check_params(void* params, size_t size, size_t oldest_size);

}  // namespace sim
