#include "nvidia/device/cache_flusher.hpp"

#include <cuda.h>

#include <array>
#include <utility>

#include "nvidia/call.hpp"

namespace kprof::nvidia {
namespace {

constexpr std::uint32_t flush_threads = 256;
constexpr std::uint32_t sector_bytes = 32;

// Each thread loads one word of one sector. The load is volatile, so that it is kept though nothing uses it.
// It is for Maxwell, because `measure` also times kernels on GPUs that are too old for counters.
constexpr const char* flush_ptx = R"(
.version 6.3
.target sm_50
.address_size 64
.visible .entry kprof_flush_l2(.param .u64 buffer)
{
  .reg .b32 %block, %thread, %sector, %word;
  .reg .b64 %base, %address;
  ld.param.u64 %base, [buffer];
  cvta.to.global.u64 %base, %base;
  mov.u32 %block, %ctaid.x;
  mov.u32 %thread, %tid.x;
  mad.lo.u32 %sector, %block, 256, %thread;
  mad.wide.u32 %address, %sector, 32, %base;
  ld.volatile.global.u32 %word, [%address];
  ret;
}
)";

}  // namespace

void CacheFlusher::prepare(const Device& device) {
  constexpr std::int64_t block_bytes = std::int64_t{flush_threads} * sector_bytes;
  blocks_ = static_cast<std::uint32_t>(2 * device.l2_bytes / block_bytes + 1);
  if (module_ == nullptr) KPROF_DRIVER(cuModuleLoadData)(&module_, flush_ptx);
  if (kernel_ == nullptr) KPROF_DRIVER(cuModuleGetFunction)(&kernel_, module_, "kprof_flush_l2");
  if (buffer_ == 0) KPROF_DRIVER(cuMemAlloc)(&buffer_, static_cast<std::size_t>(blocks_ * block_bytes));
}

void CacheFlusher::flush() {
  synchronise();  // the null stream does not wait for non-blocking ones
  std::array<void*, 1> arguments{&buffer_};
  KPROF_DRIVER(cuLaunchKernel)
  (kernel_, blocks_, 1U, 1U, flush_threads, 1U, 1U, 0U, nullptr, arguments.data(), nullptr);
  synchronise();
}

void CacheFlusher::release() {
  kernel_ = nullptr;
  if (buffer_ != 0) KPROF_DRIVER(cuMemFree)(std::exchange(buffer_, 0));
  if (module_ != nullptr) KPROF_DRIVER(cuModuleUnload)(std::exchange(module_, nullptr));
}

}  // namespace kprof::nvidia
