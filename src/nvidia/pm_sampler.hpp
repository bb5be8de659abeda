#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "kprof/record.hpp"
#include "nvidia/counter_image.hpp"

struct CUpti_PmSampling_Object;

// PM sampling: a device's counters, read at intervals. Everything here throws Trouble.
namespace kprof::nvidia {

/// Which counters the device can sample. It may fail while the device is being sampled or profiled.
Bytes sampling_availability(int device);

/// Turing and GA100 have no timer for it, and count cycles of the variable system clock.
bool samples_by_cycles(std::string_view chip);

struct SamplingPlan {
  int device = 0;
  std::shared_ptr<const CounterConfig> config;  ///< Of one pass. CUPTI keeps a pointer to its image.
  bool by_cycles = false;
  std::uint64_t interval = 0;  ///< In nanoseconds or cycles.
  std::size_t hardware_buffer_bytes = 0;
  std::uint32_t samples_per_decode = 0;
};

struct Samples {
  std::vector<Span> spans;     ///< In CUPTI's time.
  std::vector<double> values;  ///< For each span, one number per metric.
};

/// Samples a device from its construction until `stop`. The profiler must be initialised. Not thread-safe.
class PmSampler {
 public:
  enum class Decoded {
    all,
    some,      ///< More may be waiting.
    overflow,  ///< Samples were lost, and this sampler gives no more.
  };

  explicit PmSampler(SamplingPlan plan);
  ~PmSampler();
  PmSampler(const PmSampler&) = delete;
  PmSampler& operator=(const PmSampler&) = delete;

  /// Appends completed samples from the hardware's buffer, except the very first, which is junk.
  Decoded decode(Samples& samples);
  /// What was sampled can still be decoded.
  void stop();
  /// Frees the device's counters. Unlike the destructor, it reports a failure.
  void disable();

 private:
  void start();
  void reset_image();
  std::size_t read_image(Samples& samples);
  void abandon() noexcept;

  SamplingPlan plan_;
  CUpti_PmSampling_Object* object_ = nullptr;
  Bytes image_;
  bool started_ = false;
  bool first_seen_ = false;
};

}  // namespace kprof::nvidia
