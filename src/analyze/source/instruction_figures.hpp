#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

namespace kprof::analyze {

/// With this many samples, a line's share is right to about three points.
constexpr std::int64_t samples_for_a_verdict = 1'000;

/// What can be counted for an instruction, in the order of the tables' columns.
inline constexpr std::array count_names = {
    "executions",           "thread_executions", "active_thread_executions", "global_sectors",
    "ideal_global_sectors", "shared_wavefronts", "ideal_shared_wavefronts",
};

/// What was measured at one instruction, or the sum over several. No figure is negative.
struct InstructionFigures {
  /// By plain reason names such as `long_scoreboard`. They sum to the samples.
  std::map<std::string, std::int64_t> stalls;
  /// By the names in `count_names`.
  std::map<std::string, std::int64_t> counts;

  /// Each gives 0 for a figure that it lacks.
  [[nodiscard]] std::int64_t samples() const;
  [[nodiscard]] std::int64_t stall(const std::string& reason) const;
  [[nodiscard]] std::int64_t count(const std::string& name) const;
  /// What global accesses touched, and shared accesses took, beyond their ideal.
  [[nodiscard]] std::int64_t excess_sectors() const;
  [[nodiscard]] std::int64_t excess_wavefronts() const;
  /// The reason with the most samples. Empty if it has no samples.
  [[nodiscard]] std::string main_stall() const;

  void add(const InstructionFigures& more);
};

}  // namespace kprof::analyze
