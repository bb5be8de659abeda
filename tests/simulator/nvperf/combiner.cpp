// NVPERF's combiner, for the simulator's images. NVIDIA's images go to NVIDIA's.
#include <nvperf_host.h>
#include <nvperf_target.h>

#include <cstring>
#include <map>
#include <memory>

#include "../../../src/nvidia/counters/combiner_abi.hpp"
#include "core/faults.hpp"
#include "core/image.hpp"
#include "core/teardown.hpp"
#include "core/vendor_entry.hpp"

#define NVPERF_API(name) NVPERF_API_OF(name, name##_Params)
#define NVPERF_API_OF(name, Params) \
  SIM_PARAMS_API(NVPA_Status, NVPA_STATUS_ERROR, name, Params, Params##_STRUCT_SIZE)

namespace sim {
namespace {

struct Combiner {
  uint8_t* destination;
};
using Combiners = std::map<const void*, std::unique_ptr<Combiner>>;

NVPA_Status real_nvperf_call(void* params) {
  return call_nvidia(real_nvperf_function(this_event().call), NVPA_STATUS_FUNCTION_NOT_FOUND, params);
}

/// Null if the combiner is NVIDIA's.
Image* destination_of(const void* combiner) {
  const auto found = immortal<Combiners>().find(combiner);
  return found != immortal<Combiners>().end() ? &Image::at(found->second->destination) : nullptr;
}

template <class Params>
NVPA_Status combine(Params& p, double destination_weight, double source_weight) {
  Image* destination = destination_of(p.pCounterDataCombiner);
  if (destination == nullptr) {
    if (Image::is_at(p.pCounterDataSrc))
      violation("the combiner was made for another image, or has been destroyed");
    return real_nvperf_call(&p);
  }
  check_not_torn_down();
  register_teardown("the combiner");
  if (has(Fault::no_combiner)) return NVPA_STATUS_INVALID_ARGUMENT;
  Image& source = Image::at(p.pCounterDataSrc);
  if (source.layout != destination->layout || source.chip != destination->chip) {
    violation("the images hold different counters");
  }
  if (p.rangeIndexSrc >= source.row_count || p.rangeIndexDst >= destination->row_count) {
    return NVPA_STATUS_INVALID_ARGUMENT;
  }
  Row& from = source.row(p.rangeIndexSrc);
  Row& to = destination->row(p.rangeIndexDst);
  const bool replaces = destination_weight == 0 || to.passes_seen.none();
  to.complete = from.complete != 0 && (replaces || to.complete != 0) ? 1 : 0;
  to.passes_seen.set();
  for (size_t i = 0; i < source.metric_count; ++i) {
    const Fraction& added = from.values()[i];
    const Fraction old = replaces ? Fraction() : to.values()[i];
    to.values()[i] = {old.numerator * destination_weight + added.numerator * source_weight,
                      old.denominator * destination_weight + added.denominator * source_weight};
  }
  return NVPA_STATUS_SUCCESS;
}

}  // namespace

NVPERF_API(NVPW_CounterData_ExtractCounterDataPrefix) {
  if (!Image::is_at(p.pCounterDataSrc)) return real_nvperf_call(&p);
  const Image& image = Image::at(p.pCounterDataSrc, p.counterDataSrcSize);
  if (p.pCounterDataPrefix != nullptr) {
    if (p.counterDataPrefixSize < image.size_with(0)) return NVPA_STATUS_INSUFFICIENT_SPACE;
    image.initialise_copy(p.pCounterDataPrefix, 0);
  }
  p.counterDataPrefixSize = image.size_with(0);
  return NVPA_STATUS_SUCCESS;
}

NVPERF_API(NVPW_CounterData_CalculateCounterDataImageCopySize) {
  if (!Image::is_at(p.pCounterDataSrc)) return real_nvperf_call(&p);
  if (p.maxNumRangeTreeNodes < p.maxNumRanges) violation("there are fewer tree nodes than ranges");
  p.copyDataImageCounterSize =
      Image::at(p.pCounterDataPrefix, p.counterDataPrefixSize).size_with(p.maxNumRanges);
  return NVPA_STATUS_SUCCESS;
}

NVPERF_API(NVPW_CounterData_InitializeCounterDataImageCopy) {
  if (!Image::is_at(p.pCounterDataSrc)) return real_nvperf_call(&p);
  if (p.pCounterDataDst == nullptr) return NVPA_STATUS_INVALID_ARGUMENT;
  Image::at(p.pCounterDataPrefix, p.counterDataPrefixSize).initialise_copy(p.pCounterDataDst, p.maxNumRanges);
  return NVPA_STATUS_SUCCESS;
}

NVPERF_API(NVPW_CounterData_GetNumRanges) {
  if (!Image::is_at(p.pCounterDataImage)) return real_nvperf_call(&p);
  p.numRanges = Image::at(p.pCounterDataImage).row_count;
  return NVPA_STATUS_SUCCESS;
}

NVPERF_API(NVPW_CounterData_GetChipName) {
  if (!Image::is_at(p.pCounterDataImage)) return real_nvperf_call(&p);
  p.pChipName = intern(Image::at(p.pCounterDataImage, p.counterDataImageSize).chip.data());
  return NVPA_STATUS_SUCCESS;
}

NVPERF_API(NVPW_CounterDataCombiner_Create) {
  if (!Image::is_at(p.pCounterDataDst)) return real_nvperf_call(&p);
  auto combiner = std::make_unique<Combiner>(Combiner{p.pCounterDataDst});
  p.pCounterDataCombiner = reinterpret_cast<NVPA_CounterDataCombiner*>(combiner.get());
  immortal<Combiners>()[p.pCounterDataCombiner] = std::move(combiner);
  return NVPA_STATUS_SUCCESS;
}

NVPERF_API(NVPW_CounterDataCombiner_Destroy) {
  return immortal<Combiners>().erase(p.pCounterDataCombiner) != 0 ? NVPA_STATUS_SUCCESS
                                                                  : real_nvperf_call(&p);
}

NVPERF_API(NVPW_CounterDataCombiner_CreateRange) {
  Image* destination = destination_of(p.pCounterDataCombiner);
  if (destination == nullptr) return real_nvperf_call(&p);
  if (p.numDescriptions == 0 || p.ppDescriptions == nullptr) return NVPA_STATUS_INVALID_ARGUMENT;
  std::string name = p.ppDescriptions[0];
  for (size_t i = 1; i < p.numDescriptions; ++i) name.append(1, kNameSeparator).append(p.ppDescriptions[i]);
  if (destination->find_row(name) != nullptr) violation("the image has a range of this name already");
  p.rangeIndexDst = destination->row_count;
  return destination->add_row(name) != nullptr ? NVPA_STATUS_SUCCESS : NVPA_STATUS_OUT_OF_MEMORY;
}

NVPERF_API(NVPW_CounterDataCombiner_SumIntoRange) { return combine(p, 1, 1); }
#ifdef NVPW_CounterDataCombiner_CopyIntoRange_Params_STRUCT_SIZE  // Not declared from CUDA 13.1 on.
NVPERF_API(NVPW_CounterDataCombiner_CopyIntoRange) { return combine(p, 0, 1); }
NVPERF_API(NVPW_CounterDataCombiner_WeightedSumIntoRange) {
  return combine(p, p.dstMultiplier, p.srcMultiplier);
}
#endif

}  // namespace sim
