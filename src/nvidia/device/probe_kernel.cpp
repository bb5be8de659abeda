#include "nvidia/device/probe_kernel.hpp"

#include <cuda.h>

#include "nvidia/call.hpp"

namespace kprof::nvidia {
namespace {

// For Maxwell, so that a GPU that is too old for counters can still be traced.
constexpr const char* probe_ptx = R"(
.version 6.3
.target sm_50
.address_size 64
.visible .entry kprof_probe()
{
  ret;
}
)";

}  // namespace

ProbeKernel::ProbeKernel() {
  const auto& unload = KPROF_DRIVER(cuModuleUnload);  // found now, so that the destructor cannot throw
  KPROF_DRIVER(cuModuleLoadData)(&module_, probe_ptx);
  try {
    KPROF_DRIVER(cuModuleGetFunction)(&kernel_, module_, name);
  } catch (...) {
    unload.raw(module_);
    throw;
  }
}

ProbeKernel::~ProbeKernel() { KPROF_DRIVER(cuModuleUnload).raw(module_); }

void ProbeKernel::launch(std::uint32_t warps) const {
  KPROF_DRIVER(cuLaunchKernel)(kernel_, warps, 1U, 1U, 32U, 1U, 1U, 0U, nullptr, nullptr, nullptr);
}

}  // namespace kprof::nvidia
