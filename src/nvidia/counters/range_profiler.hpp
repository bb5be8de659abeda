#pragma once

#include <memory>
#include <optional>
#include <string>

#include "nvidia/counters/counter_image.hpp"
#include "nvidia/driver.hpp"

namespace kprof::nvidia {

enum class RangeMode {
  user_replay,         ///< Pushed ranges; the caller runs the work once per pass.
  application_replay,  ///< Pushed ranges; one pass per process.
  kernel_replay,       ///< One range per kernel inside a Push. CUPTI replays each kernel.
  /// The same with no Push, as in NVIDIA's callback sample. CUPTI 12 records nothing this way.
  kernel_replay_without_push,
};

/// What application replay carries from one process to the next.
struct ReplayPosition {
  std::uint64_t pass_index = 0;
  std::uint64_t nesting_level = 1;
  Bytes image;
};

/// The Range Profiler, enabled and configured on one context, which must be current for every call.
/// Ranges never nest here, because CUPTI multiplies the passes by the depth. Everything throws Trouble.
class RangeProfiler {
 public:
  struct Setup {
    ContextHandle context = nullptr;
    std::shared_ptr<const CounterConfig> config;
    RangeMode mode = RangeMode::user_replay;
    std::size_t capacity = 1;  ///< Ranges in the image.

    friend bool operator==(const Setup& a, const Setup& b) {
      return a.context == b.context && a.config == b.config && a.mode == b.mode && a.capacity == b.capacity;
    }
  };

  explicit RangeProfiler(Setup setup, std::optional<ReplayPosition> resume = {});
  /// Disables the profiler as `disable` does, but reports no failure.
  ~RangeProfiler();
  RangeProfiler(const RangeProfiler&) = delete;
  RangeProfiler& operator=(const RangeProfiler&) = delete;

  void start();
  void push(const std::string& name);
  void pop();
  /// Returns whether that was the last pass.
  bool stop();
  /// Fills the image, and waits for the GPU. Ranges that do not fit are dropped, and under kernel replay
  /// CUPTI does not count them, so a full image may have dropped some.
  void decode();
  /// Empties the image after the last pass. CUPTI goes back to the first pass by itself. A second SetConfig
  /// would change nothing, so any other change needs a new object.
  void rewind();
  /// Pops and stops as needed first.
  void disable();
  /// Lets go with no call to CUPTI, for when none is safe.
  void abandon() noexcept;

  [[nodiscard]] const Setup& setup() const;
  [[nodiscard]] const Bytes& image() const;
  [[nodiscard]] bool started() const;
  [[nodiscard]] bool pushed() const;
  /// Whether it is at its first pass, and has not been started for that pass.
  [[nodiscard]] bool fresh() const;
  /// Decoded, and not rewound since.
  [[nodiscard]] bool spent() const;
  /// As of the last `stop` and `decode`.
  [[nodiscard]] const ReplayPosition& position() const;

 private:
  void size_image(bool resuming);
  void clear_image();
  void configure();
  void disable_quietly() noexcept;

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kprof::nvidia
