#pragma once

#include <chrono>
#include <functional>

#include "kprof/doctor.hpp"

namespace kprof::cli {

/// Runs `doctor` in a forked child, and tells `finished` of each check that ends. A check in which the child
/// dies, or that outlasts `patience`, fails and is the last. This process must not have used CUDA.
void doctor_in_child(std::chrono::nanoseconds patience, const std::function<void(const Checkup&)>& finished);

}  // namespace kprof::cli
