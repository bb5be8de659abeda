#pragma once

#include <memory>
#include <optional>

#include "nvidia/driver.hpp"
#include "nvidia/source/reading.hpp"

namespace kprof::nvidia {

/// PC sampling on one context, in continuous mode with start and stop control. The calls are in the order of
/// NVIDIA's sample:
///
///     Enable, GetNumStallReasons, GetStallReasons, SetConfigurationAttribute
///     repeat: Start, work, a wait, Stop, GetData
///     Disable
///
/// The profiler must be initialised, the context current, and no capture open. A GPU can have one sampler.
/// Everything but the destructor throws Trouble.
class PcSampler {
 public:
  static constexpr int shortest_period = 5;
  static constexpr int longest_period = 31;

  /// Each SM is sampled once in 2^`period` cycles. With no period, CUPTI chooses one.
  PcSampler(ContextHandle context, std::optional<int> period);
  ~PcSampler();
  PcSampler(const PcSampler&) = delete;
  PcSampler& operator=(const PcSampler&) = delete;

  void start();
  /// Wait for the work first: neither this nor `read` does.
  void stop();
  /// Only while stopped. CUPTI gives what it has decoded so far, so a few samples may come in a later
  /// reading.
  SourceReading read();
  /// Stop first. Returns the samples that no `read` has had.
  SourceReading disable();
  /// Lets go with no call, and leaves CUPTI the buffer that it holds. Only the destructor may follow.
  void abandon() noexcept;

  [[nodiscard]] bool started() const;

 private:
  void learn_stall_reasons();
  void configure(std::optional<int> period);
  int ask_for_period();
  void disable_quietly() noexcept;

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kprof::nvidia
