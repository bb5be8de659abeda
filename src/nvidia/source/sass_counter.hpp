#pragma once

#include <map>
#include <string>

#include "nvidia/driver.hpp"
#include "nvidia/source/reading.hpp"

namespace kprof::nvidia {

/// SASS metrics on one context: counts for each instruction, from kernels that CUPTI patches at their first
/// launch. The calls are in the order of NVIDIA's sample:
///
///     GetProperties, SetConfig
///     repeat: Enable, work, a wait, GetDataProperties, FlushData, Disable
///     UnsetConfig
///
/// The profiler must be initialised, the context current, and no capture open. A GPU can have one counter.
/// The destructor makes no call, so end with `unset_config`. Everything throws Trouble.
class SassCounter {
 public:
  enum class Counts { executions, executions_and_memory };

  SassCounter(ContextHandle context, int device, const std::string& chip, Counts counts);
  SassCounter(const SassCounter&) = delete;
  SassCounter& operator=(const SassCounter&) = delete;

  void enable();
  /// Only while enabled. The counts then start again from zero.
  SourceReading read();
  /// Undoes the patches, and drops the counts that were not read.
  void disable();
  /// Only while disabled. Only the destructor may follow.
  void unset_config() const;

  [[nodiscard]] bool enabled() const { return enabled_; }

 private:
  ContextHandle context_;
  int device_;
  std::map<std::uint64_t, const char*> names_;  // by CUPTI's id
  bool enabled_ = false;
};

}  // namespace kprof::nvidia
