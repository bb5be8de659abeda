#pragma once

#include <exception>
#include <memory>
#include <optional>

#include "collect/core/boundary.hpp"
#include "collect/counters/counter_values.hpp"
#include "nvidia/counters/range_profiler.hpp"

namespace kprof::collect {

/// One GPU's counters: the metric set as resolved for its chip, and its Range Profiler. A GPU has at most one
/// profiler, which stays enabled from one use to the next. Not thread-safe.
class DeviceCounters {
 public:
  struct Metrics {
    std::shared_ptr<const metrics::Resolved> resolved;
    std::shared_ptr<const ImageReader> all;
    std::shared_ptr<const ImageReader> one_pass;  ///< Null if nothing fits in one pass.
  };

  DeviceCounters(Services& services, const MetricSet& set, const char* time_name)
      : recorder_(services.recorder), health_(services.health), set_(set), time_name_(time_name) {}
  /// Makes no call: the context may be gone, or not current.
  ~DeviceCounters() { abandon(); }
  DeviceCounters(const DeviceCounters&) = delete;
  DeviceCounters& operator=(const DeviceCounters&) = delete;

  /// Throws Error for a mistake in the set, and nvidia::Trouble.
  const Metrics& metrics(Context& context);

  /// A profiler at its first pass, or at `resume`, with an empty image. Call it inside a Boundary.
  nvidia::RangeProfiler& ready(Context& context, const ImageReader& reader, nvidia::RangeMode mode,
                               std::size_t capacity, std::optional<nvidia::ReplayPosition> resume = {});
  /// Starts a pass of the profiler that `ready` gave.
  void start();
  /// Runs one empty pass, since any of its calls may be the one to find the counters forbidden or busy. Call
  /// it inside a Boundary. If it throws, the profiler is disabled.
  void try_out(Context& context, const ImageReader& reader, std::size_t capacity);
  /// The one that `ready` last gave.
  nvidia::RangeProfiler& profiler() { return *profiler_; }
  /// The context on which it is enabled, if any.
  [[nodiscard]] Context* holder() const { return profiler_ ? holder_ : nullptr; }

  /// Disables the profiler, whatever state it is in. A failure is a diagnostic. No capture may be open.
  void disable() noexcept;
  /// Lets go of the profiler without a call.
  void abandon() noexcept;

 private:
  Recorder& recorder_;
  const CounterHealth& health_;
  const MetricSet set_;
  const char* time_name_;
  std::optional<Metrics> metrics_;
  std::exception_ptr mistake_;
  std::optional<nvidia::RangeProfiler> profiler_;
  Context* holder_ = nullptr;
  bool rewinds_ = true;   // whether CUPTI starts again after a last pass, as far as is known
  bool rewound_ = false;  // the next Start follows a last pass
};

}  // namespace kprof::collect
