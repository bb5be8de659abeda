#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "kprof/record.hpp"
#include "nvidia/counters/counter_image.hpp"

struct CUpti_PmSampling_Object;

// PM sampling: a device's counters, read at intervals. Everything here throws Trouble.
namespace kprof::nvidia {

/// Which counters the device can sample. It may fail while the device is being sampled or profiled.
Bytes sampling_availability(int device);

/// The most samples that can be taken in this time. A system clock runs at up to about 2 GHz.
std::uint64_t most_samples_in(std::uint64_t nanoseconds, std::uint64_t interval, bool by_cycles);

/// Turing and GA100 have no timer for it, and count cycles of the variable system clock.
bool samples_by_cycles(std::string_view chip);

struct SamplingPlan {
  int device = 0;
  std::shared_ptr<const CounterConfig> config;  ///< Of one pass. CUPTI keeps a pointer to its image.
  bool by_cycles = false;
  std::uint64_t interval = 0;  ///< In nanoseconds or cycles.
  std::size_t hardware_buffer_bytes = 0;
  std::uint32_t samples_per_decode =
      0;  ///< What the image holds, unless `make_room` finds that it needs more.
};

struct Samples {
  std::vector<Span> spans;     ///< In CUPTI's time.
  std::vector<double> values;  ///< For each span, one number per metric.
};

/// Samples a device from its construction until `stop`. The profiler must be initialised. One thread must
/// construct it, use it and destroy it.
class PmSampler {
 public:
  /// After anything but `all`, samples have been lost and this sampler gives no more good ones.
  enum class Decoded {
    all,
    some,      ///< The image filled. CUPTI drops the rest, and gives later samples no times.
    overflow,  ///< The hardware's buffer overflowed.
  };

  explicit PmSampler(SamplingPlan plan);
  ~PmSampler();
  PmSampler(const PmSampler&) = delete;
  PmSampler& operator=(const PmSampler&) = delete;

  /// Sizes the image for all that can have gathered since the last `decode`. Clearing an image takes time in
  /// proportion to its size, so it is large only after a long pause, such as a stream capture.
  void make_room();
  /// Appends completed samples from the hardware's buffer, except the very first, which is junk.
  Decoded decode(Samples& samples);
  /// What was sampled can still be decoded.
  void stop();
  /// Frees the device's counters. Unlike the destructor, it reports a failure.
  void disable();

 private:
  void start();
  std::size_t image_bytes(std::uint32_t samples);
  void resize_image(std::uint32_t samples);
  void reset_image();
  bool read_image(Samples& samples);
  void abandon() noexcept;

  SamplingPlan plan_;
  CUpti_PmSampling_Object* object_ = nullptr;
  Bytes image_;
  std::uint32_t capacity_ = 0;       // of the image, in samples
  std::uint32_t most_capacity_ = 0;  // more than the hardware's buffer can hold
  std::uint64_t drained_at_ = 0;
  bool image_is_clear_ = false;
  bool started_ = false;
  bool first_seen_ = false;
};

}  // namespace kprof::nvidia
