// One enabled PM sampling object.
#pragma once

#include <cupti_pmsampling.h>

#include <deque>
#include <optional>

#include "core/model.hpp"
#include "cupti/entry.hpp"

namespace sim {

class Sampler final : public Observer {
 public:
  explicit Sampler(Device& device) : device_(device) {}

  Device& device() const { return device_; }
  bool started() const { return started_; }
  ImageFactory& images() { return images_; }

  CUptiResult configure(const CUpti_PmSampling_SetConfig_Params& params);
  CUptiResult start();
  CUptiResult stop();
  CUptiResult decode(CUpti_PmSampling_DecodeData_Params& params);

  void ran(const Operation& operation, Stream& stream) override;

 private:
  uint64_t samples_due() const;
  bool overflows();
  /// Each says whether it wrote all that is due.
  bool write_modelled(Image& image);
  bool write_scripted(Image& image);

  Device& device_;
  ImageFactory images_;
  std::optional<HeldConfig> config_;
  uint64_t interval_ns_ = 0, buffered_samples_ = 0;
  bool keeps_latest_ = false;

  bool started_ = false, owes_first_sample_ = false, overflowed_ = false, fault_spent_ = false;
  uint64_t started_ns_ = 0, stopped_ns_ = 0, next_sample_ns_ = 0;
  std::deque<Operation> work_;
};

}  // namespace sim
