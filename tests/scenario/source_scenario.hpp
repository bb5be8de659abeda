#pragma once

#include <numeric>

#include "driver.hpp"
#include "scenario.hpp"

namespace scenario {

/// A kernel that the driver compiles from PTX, as it does Triton's. Its first 8 stores are on line `line` of
/// /jit/kernel.py, and its other 24 on the next line.
struct JitKernel {
  static constexpr std::uint64_t on_first_line = 0;
  static constexpr std::uint64_t on_second_line = 0x140;

  explicit JitKernel(const std::string& name, int line = 10) {
    std::string ptx =
        ".version 6.3\n.target sm_75\n.address_size 64\n.file 1 \"/jit/kernel.py\"\n"
        ".global .u32 cell;\n.visible .entry " +
        name + "() {\n";
    for (int store = 0; store < 32; ++store)
      ptx +=
          ".loc 1 " + std::to_string(store < 8 ? line : line + 1) + " 0\nst.volatile.global.u32 [cell], 1;\n";
    ptx += "ret;\n}\n";
    CUjit_option option = CU_JIT_GENERATE_LINE_INFO;
    void* on = reinterpret_cast<void*>(1);
    DRIVER_OK(cuModuleLoadDataEx, &module, ptx.c_str(), 1, &option, &on);
    DRIVER_OK(cuModuleGetFunction, &function, module, name.c_str());
  }
  /// Launches `blocks` warps.
  void launch(unsigned blocks = 1000, cudaStream_t stream = nullptr) const {
    DRIVER_OK(cuLaunchKernel, function, blocks, 1, 1, 32, 1, 1, 0, stream, nullptr, nullptr);
  }
  void unload() const { DRIVER_OK(cuModuleUnload, module); }

  CUmodule module = nullptr;
  CUfunction function = nullptr;
};

using Integers = std::vector<std::int64_t>;

inline kprof::Options source_mode() { return kprof::Options().mode(kprof::Mode::source); }

inline Integers lines_column(const kprof::Record& record, const char* column) {
  return record.table("lines").integers(column);
}

inline std::int64_t sum_of(const Integers& cells) {
  return std::accumulate(cells.begin(), cells.end(), std::int64_t{0});
}

/// The report's only record of a kernel.
inline kprof::Record only_kernel(const kprof::Report& report) {
  const auto kernels = of_kind(report, kprof::Kind::kernel);
  REQUIRE(kernels.size() == 1);
  return kernels[0];
}

}  // namespace scenario
