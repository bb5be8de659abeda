// PC sampling on one context: what the GPU samples, and how CUPTI hands that over.
#pragma once

#include <cupti_pcsampling.h>

#include <map>
#include <optional>

#include "cupti/instruction_profiler.hpp"

namespace sim {

/// CUPTI's list, by index: two totals, and each plain reason followed by its `_not_issued` twin.
const std::map<uint32_t, std::string>& stall_reasons();

class PcSampler final : public InstructionProfiler {
 public:
  explicit PcSampler(Context& context);

  CUptiResult set(const CUpti_PCSamplingConfigurationInfo& attribute);
  [[nodiscard]] uint32_t period() const;
  CUptiResult start();
  CUptiResult stop();
  CUptiResult get_data(CUpti_PCSamplingData& data);
  /// Puts what is left into the buffer that was configured, and discards what does not fit.
  void disable();

  void ran(const Operation& operation, Stream& stream) override;

 private:
  using Samples = std::map<Pc, std::map<uint32_t, uint64_t>>;

  void sample(const Operation& kernel, uint32_t crc);
  void decode(bool all);
  void fill(CUpti_PCSamplingData& data);

  size_t allocations_at_enable_;
  uint64_t loads_at_enable_;
  std::optional<uint32_t> period_;
  std::set<uint32_t> reasons_;  // empty for all
  CUpti_PCSamplingData* kept_ = nullptr;
  bool has_control_ = false, has_own_hardware_buffer_ = false;
  bool started_ = false, is_data_due_ = false, overflowed_ = false;
  uint64_t range_ = 0, in_hardware_ = 0, dropped_ = 0, non_user_ = 0;
  Samples taken_, undecoded_, decoded_;
};

}  // namespace sim
