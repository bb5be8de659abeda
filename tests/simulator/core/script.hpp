// Times and samples that a test has laid down in advance.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace sim {

struct ScriptedKernel {
  uint64_t duration_ns = 0;
  std::optional<uint64_t> start_ns;
};

struct ScriptedSample {
  uint64_t start_ns = 0, end_ns = 0;
  std::vector<std::pair<std::string, double>> values;
};

struct ScriptedInstruction {
  std::string kernel;  ///< A part of its symbol.
  uint64_t offset = 0;
  std::string name;  ///< A plain stall reason, or a SASS metric.
  uint64_t value = 0;
  std::string callee{};  ///< The symbol of the function that has the instruction, unless the kernel has.
};

struct ScriptedResources {
  std::string kernel;  ///< A part of its symbol.
  uint32_t registers = 0, static_shared = 0, local = 0;
};

struct Script {
  std::vector<ScriptedResources> resources;
  std::vector<ScriptedInstruction> stalls, counts;
  std::deque<ScriptedKernel> kernels;
  std::deque<ScriptedSample> samples;
  bool has_samples = false;
  size_t next_timeline_launch = 0;
  std::optional<uint64_t> zero_ns;
};
Script& script();

}  // namespace sim
