#pragma once

#include <cstdint>

struct CUmod_st;
struct CUfunc_st;

namespace kprof::nvidia {

/// A kernel that does nothing, in blocks of one warp, loaded into the current context. Throws Trouble.
class ProbeKernel {
 public:
  static constexpr const char* name = "kprof_probe";

  ProbeKernel();
  ~ProbeKernel();
  ProbeKernel(const ProbeKernel&) = delete;
  ProbeKernel& operator=(const ProbeKernel&) = delete;

  void launch(std::uint32_t warps) const;

 private:
  CUmod_st* module_ = nullptr;
  CUfunc_st* kernel_ = nullptr;
};

}  // namespace kprof::nvidia
