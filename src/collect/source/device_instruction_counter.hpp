#pragma once

#include <optional>
#include <string>

#include "collect/core/collector.hpp"
#include "nvidia/source/sass_counter.hpp"

namespace kprof::collect {

/// SASS metrics on one GPU, for one of its contexts at a time.
///
/// While they are enabled, CUPTI patches every kernel that runs, which can slow it a hundredfold. So they are
/// enabled for a selected launch alone, unless that turns out not to count the launch.
///
/// The caller holds a Boundary, except for `disable`, which needs only a capture permit. Not thread-safe.
class DeviceInstructionCounter {
 public:
  explicit DeviceInstructionCounter(Recorder& recorder) : recorder_(recorder) {}

  /// Throws nvidia::Trouble, as `stop` does.
  void start(Context& context, const std::string& chip);
  /// The work must have ended. `ran_kernel` is whether there must be counts.
  nvidia::SourceReading stop(bool ran_kernel);
  /// From now on `stop` leaves the metrics enabled, as NVIDIA's sample does between launches.
  void stay_enabled() { stays_enabled_ = true; }

  void disable() noexcept;
  /// Lets go with no call.
  void abandon() noexcept { counter_.reset(); }

  /// Null unless it is configured.
  [[nodiscard]] Context* holder() const { return counter_ ? holder_ : nullptr; }
  /// Which counts are missing and why, or nothing.
  [[nodiscard]] const std::string& shortfall() const { return shortfall_; }

 private:
  void configure(Context& context, const std::string& chip);

  Recorder& recorder_;
  std::optional<nvidia::SassCounter> counter_;
  Context* holder_ = nullptr;
  std::string shortfall_;
  bool stays_enabled_ = false;
};

}  // namespace kprof::collect
