#pragma once

#include <cstdint>
#include <vector>

namespace kprof::nvidia {

/// A config, counter or availability image. The allocator gives the 8-byte alignment that CUPTI asks for.
using Bytes = std::vector<std::uint8_t>;

}  // namespace kprof::nvidia
