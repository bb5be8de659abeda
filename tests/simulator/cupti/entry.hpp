// What CUPTI's functions have in common.
#pragma once

#include <cupti_result.h>

#include <cstdint>
#include <set>
#include <string>

#include "core/machine.hpp"
#include "core/vendor_entry.hpp"

#define CUPTI_API(name, Params) \
  SIM_PARAMS_API(CUptiResult, CUPTI_ERROR_UNKNOWN, name, Params, Params##_STRUCT_SIZE)

/// For a struct that has grown since CUPTI 12.6, where it ended with `field`.
#define CUPTI_GROWN_API(name, Params, field) \
  SIM_PARAMS_API(CUptiResult, CUPTI_ERROR_UNKNOWN, name, Params, CUPTI_PROFILER_STRUCT_SIZE(Params, field))

namespace sim {

/// Hands the call in progress to NVIDIA's CUPTI.
template <class... Arguments>
CUptiResult real_cupti_call(Arguments... arguments) {
  return call_nvidia(real_cupti_function(this_event().call), CUPTI_ERROR_API_NOT_IMPLEMENTED, arguments...);
}

/// An error that the environment or a fault causes.
inline CUptiResult refuse(CUptiResult error) {
  has_refused_a_call() = true;
  return error;
}

/// A call out of order while winding down: a violation, unless an earlier failure left the order unknown.
inline CUptiResult out_of_order(const std::string& rule) {
  if (!has_refused_a_call()) violation(rule);
  return CUPTI_ERROR_INVALID_OPERATION;
}

/// Rules for everything that touches the GPU side of CUPTI.
void check_cupti_usable();
/// Those, and that cuptiProfilerInitialize has been called.
void check_profiler_initialised();

/// Why counters cannot be had on this device, if they cannot.
CUptiResult counter_access(const Device& device);
bool counters_in_use(const Device& device);
CUptiResult give_availability(const Device& device, uint8_t* image, size_t& size);
/// Null unless these are the bytes of give_availability().
const char* chip_of_availability(const uint8_t* image);

/// A config image that a profiler keeps pointing at.
class HeldConfig {
 public:
  /// Checks that it was made for this chip and this kind of profiler.
  HeldConfig(const uint8_t* bytes, size_t size, const Gpu& gpu, bool for_sampling);
  void check_intact() const;

  /// Zero if NVIDIA cannot read the image.
  size_t passes() const { return passes_; }
  /// True too if the image was made in another process.
  bool collects(const std::string& metric) const {
    return metrics_ == nullptr || metrics_->count(metric) != 0;
  }

 private:
  const uint8_t* bytes_;
  size_t size_, hash_, passes_ = 0;
  const std::set<std::string>* metrics_ = nullptr;
};

/// A profiler object's images are made for the metrics of its latest GetCounterDataSize.
class ImageFactory {
 public:
  /// Each row takes at least `row_bytes`.
  CUptiResult plan(const Gpu& gpu, const char** metrics, size_t count, size_t rows, size_t& size,
                   size_t row_bytes = 0);
  CUptiResult initialise(uint8_t* bytes, size_t size) const;

 private:
  std::vector<uint8_t> prefix_;
  size_t rows_ = 0;
};

/// Reports a violation if the memory has gone back to the system, where reading it would only crash.
void check_mapped(const void* address, const char* what);

}  // namespace sim
