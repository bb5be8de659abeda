#pragma once

#include <cstdint>

namespace kprof::base {

/// How many forks lie between the process that loaded kprof and this one. An object that keeps the count can
/// tell later that it has been inherited by a child, which has the object's memory but none of its threads.
std::uint32_t fork_count();

}  // namespace kprof::base
