#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kprof {

struct Dim3 {
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;

  [[nodiscard]] constexpr std::uint64_t size() const { return std::uint64_t{x} * y * z; }
  friend constexpr bool operator==(Dim3 a, Dim3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }
  friend constexpr bool operator!=(Dim3 a, Dim3 b) { return !(a == b); }
};

/// A kernel's three names, spelt as Nsight Compute spells them.
struct Kernel {
  std::string mangled;    ///< `_ZN2nn4gemmILi64EEEvPf`
  std::string demangled;  ///< `void nn::gemm<(int)64>(float *)`
  std::string function;   ///< `gemm`
};

/// The names of nested ranges, outermost first.
using Path = std::vector<std::string>;

/// A launch as a filter's predicate sees it. The references last only as long as the call.
struct Launch {
  const Kernel& kernel;
  const Path& path;  ///< The ranges around the launch.
  std::uint64_t id;  ///< Counts every launch of the session from 0, selected or not.
  int device;
  std::uint32_t stream;  ///< CUPTI's stream id, as Nsight's tools show it.
  Dim3 grid;
  Dim3 block;
  std::uint32_t dynamic_shared_memory;
};

}  // namespace kprof
