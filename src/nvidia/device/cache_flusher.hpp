#pragma once

#include <cstdint>

#include "nvidia/driver.hpp"

struct CUmod_st;
struct CUfunc_st;

namespace kprof::nvidia {

/// Evicts L2 by reading a buffer of twice its size. A memset would leave L2 full of dirty lines, and their
/// write-back would count as the measured kernel's DRAM traffic.
///
/// Its context must be current for every call. Everything throws Trouble. The destructor makes no CUDA call,
/// since the context may be gone by then.
class CacheFlusher {
 public:
  /// Allocates what is still missing, so that `flush` need not.
  void prepare(const Device& device);
  /// Returns once L2 is cold.
  void flush();
  void release();
  [[nodiscard]] bool prepared() const { return module_ != nullptr; }

 private:
  CUmod_st* module_ = nullptr;
  CUfunc_st* kernel_ = nullptr;
  unsigned long long buffer_ = 0;  // a CUdeviceptr
  std::uint32_t blocks_ = 0;
};

}  // namespace kprof::nvidia
