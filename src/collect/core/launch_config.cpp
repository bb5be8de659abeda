#include "collect/core/launch_config.hpp"

namespace kprof::collect {

analyze::LaunchConfig called_config(const nvidia::WorkCall& call,
                                    const std::optional<nvidia::KernelAttributes>& attributes) {
  analyze::LaunchConfig config;
  config.grid = call.shape_known ? call.grid : Dim3{0, 0, 0};
  config.block = call.shape_known ? call.block : Dim3{0, 0, 0};
  config.cluster = call.cluster;
  config.dynamic_shared_memory = static_cast<int>(call.dynamic_shared_memory);
  if (!attributes) return config;
  config.registers_per_thread = attributes->registers_per_thread;
  config.static_shared_memory = attributes->static_shared_memory;
  config.local_memory_per_thread = attributes->local_memory_per_thread;
  if (call.cluster.size() == 0) config.cluster = attributes->required_cluster;
  return config;
}

analyze::LaunchConfig traced_config(const nvidia::Activity& kernel) {
  analyze::LaunchConfig config;
  config.grid = kernel.grid;
  config.block = kernel.block;
  config.cluster = kernel.cluster.size() > 1 ? kernel.cluster : Dim3{0, 0, 0};
  config.dynamic_shared_memory = kernel.dynamic_shared_memory;
  config.registers_per_thread = kernel.registers_per_thread;
  config.static_shared_memory = kernel.static_shared_memory;
  config.shared_memory_config_size = kernel.shared_memory_config_size;
  return config;
}

}  // namespace kprof::collect
