#pragma once

#include <array>

// A measurement's table of the kernels that it launched.
namespace kprof::model {

constexpr const char* kernels_table = "kernels";

/// Its columns of numbers. Each is named for the metric that it holds.
constexpr std::array<const char*, 5> kernels_table_metrics = {"registers", "local_memory_per_thread",
                                                              "static_shared_memory", "dynamic_shared_memory",
                                                              "theoretical_occupancy"};

}  // namespace kprof::model
