#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What the compiler's tools say of a build.
namespace kprof::importers {

/// One kernel's machine code for one architecture. Sizes are in bytes.
struct CompiledKernel {
  std::string symbol;
  std::string architecture;  ///< Such as `sm_90a`.
  int registers = 0;
  int shared_memory = 0;            ///< Static, and without the part that the driver reserves.
  std::optional<int> local_memory;  ///< Of one thread. Unknown if the kernel recurses or is not linked.
  std::optional<int> spill_stores;  ///< Only ptxas tells these two.
  std::optional<int> spill_loads;
  bool is_linked =
      true;  ///< False for relocatable code, whose figures leave out the functions that it calls.
};

struct CompiledCode {
  std::vector<CompiledKernel> kernels;
  std::vector<std::string> ptx_architectures;
};

/// 90 for `sm_90` and `sm_90a`. Nothing for any other text.
std::optional<int> architecture_number(std::string_view architecture);

/// A kernel's own static shared memory, given the size that linked machine code states.
int own_shared_memory(int linked_size, std::string_view architecture);

/// A count of registers or bytes. Throws Error, which names `what`, for anything else.
int read_resource(std::string_view number, std::string_view what);

}  // namespace kprof::importers
