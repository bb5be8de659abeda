// One enabled PM sampling object.
#pragma once

#include <cupti_pmsampling.h>
#include <unistd.h>

#include <deque>
#include <optional>

#include "core/model.hpp"
#include "cupti/entry.hpp"

namespace sim {

/// In the hardware's buffer and in an image alike. It is the size for five metrics on GH100.
constexpr size_t kBytesPerSample = 10'784;

class Sampler final : public Observer {
 public:
  explicit Sampler(Device& device) : device_(device) {}

  Device& device() const { return device_; }
  bool started() const { return started_; }
  bool belongs_to_this_thread() const { return gettid() == thread_; }
  ImageFactory& images() { return images_; }

  CUptiResult configure(const CUpti_PmSampling_SetConfig_Params& params);
  CUptiResult start();
  CUptiResult stop();
  CUptiResult decode(CUpti_PmSampling_DecodeData_Params& params);

  void ran(const Operation& operation, Stream& stream) override;

 private:
  uint64_t samples_due() const;
  bool overflows();
  /// Each says whether all that was due fitted in the image. The rest is gone.
  bool write_modelled(Image& image);
  bool write_scripted(Image& image);

  Device& device_;
  const pid_t thread_ = gettid();
  ImageFactory images_;
  std::optional<HeldConfig> config_;
  uint64_t interval_ns_ = 0, buffered_samples_ = 0;
  bool keeps_latest_ = false;

  bool started_ = false, owes_first_sample_ = false, overflowed_ = false, fault_spent_ = false;
  bool gives_zero_timestamps_ = false;  ///< An image has filled, so later samples have zero timestamps.
  uint64_t started_ns_ = 0, stopped_ns_ = 0, next_sample_ns_ = 0;
  std::deque<Operation> work_;
};

}  // namespace sim
