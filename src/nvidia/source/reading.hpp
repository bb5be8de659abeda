#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace kprof::nvidia {

/// What PC sampling or SASS metrics have collected since they were last read.
struct SourceReading {
  struct Function {
    std::string symbol;
    /// CUPTI computes it from a few dozen bytes, so two builds of one file can share it.
    std::uint32_t cubin_crc = 0;

    bool operator<(const Function& other) const {
      return std::tie(symbol, cubin_crc) < std::tie(other.symbol, other.cubin_crc);
    }
  };
  struct Figure {
    std::uint64_t offset = 0;  ///< Of the instruction, in its function.
    std::string name;  ///< A stall reason, such as `long_scoreboard`, or a count, such as `executions`.
    std::int64_t value = 0;
  };

  std::map<Function, std::vector<Figure>> functions;
  /// The figures are counts from patched kernels, not samples.
  bool is_counted = false;
  /// A sample stands for 2^period cycles of one SM. Zero for counts.
  int period = 0;
  std::int64_t dropped_samples = 0;
  /// Samples for which CUPTI names no instruction, because it does not take their kernel for the user's.
  std::int64_t unattributed_samples = 0;
  /// The hardware's buffer was full. All its samples are lost, and only a new sampler gives any more.
  bool overflowed = false;
};

}  // namespace kprof::nvidia
