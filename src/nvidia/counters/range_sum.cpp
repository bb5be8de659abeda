#include "nvidia/call.hpp"
#include "nvidia/counters/combiner_abi.hpp"
#include "nvidia/counters/counter_image.hpp"
#include "nvidia/counters/nvperf.hpp"

namespace kprof::nvidia {
namespace {

// The part of an image that says which counters it holds.
Bytes counter_prefix(const Bytes& counters) {
  auto params = KPROF_PARAMS(NVPW_CounterData_ExtractCounterDataPrefix_Params, counterDataPrefixSize);
  params.pCounterDataSrc = counters.data();
  params.counterDataSrcSize = counters.size();
  KPROF_NVPERF(NVPW_CounterData_ExtractCounterDataPrefix)(&params);
  Bytes prefix(params.counterDataPrefixSize);
  params.pCounterDataPrefix = prefix.data();
  KPROF_NVPERF(NVPW_CounterData_ExtractCounterDataPrefix)(&params);
  return prefix;
}

// An image with the same counters, no range, and room for one.
Bytes empty_image_like(const Bytes& counters) {
  const Bytes prefix = counter_prefix(counters);
  const auto describe = [&](auto& params) {
    params.pCounterDataPrefix = prefix.data();
    params.counterDataPrefixSize = prefix.size();
    params.maxNumRanges = 1;
    params.maxNumRangeTreeNodes = 1;
    params.maxRangeNameLength = 16;
    params.pCounterDataSrc = counters.data();
  };
  auto size =
      KPROF_PARAMS(NVPW_CounterData_CalculateCounterDataImageCopySize_Params, copyDataImageCounterSize);
  describe(size);
  KPROF_NVPERF(NVPW_CounterData_CalculateCounterDataImageCopySize)(&size);

  Bytes image(size.copyDataImageCounterSize);
  auto copy = KPROF_PARAMS(NVPW_CounterData_InitializeCounterDataImageCopy_Params, pCounterDataDst);
  describe(copy);
  copy.pCounterDataDst = image.data();
  KPROF_NVPERF(NVPW_CounterData_InitializeCounterDataImageCopy)(&copy);
  return image;
}

}  // namespace

struct RangeSum::State {
  explicit State(const Bytes& like) : image(empty_image_like(like)) {
    auto params = KPROF_PARAMS(NVPW_CounterDataCombiner_Create_Params, pCounterDataCombiner);
    params.pCounterDataDst = image.data();
    KPROF_NVPERF(NVPW_CounterDataCombiner_Create)(&params);
    combiner = params.pCounterDataCombiner;
  }
  ~State() {
    auto params = KPROF_PARAMS(NVPW_CounterDataCombiner_Destroy_Params, pCounterDataCombiner);
    params.pCounterDataCombiner = combiner;
    destroy.raw(&params);
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  // Looked up first, because the destructor must not throw.
  const Entry<decltype(NVPW_CounterDataCombiner_Destroy)>& destroy =
      KPROF_NVPERF(NVPW_CounterDataCombiner_Destroy);
  Bytes image;
  NVPA_CounterDataCombiner* combiner = nullptr;
};

RangeSum::RangeSum() = default;
RangeSum::~RangeSum() = default;
RangeSum::RangeSum(RangeSum&& other) noexcept = default;
RangeSum& RangeSum::operator=(RangeSum&& other) noexcept = default;

void RangeSum::add(const Bytes& counters, std::size_t index) {
  if (!state_) {
    initialise_nvperf();
    auto state = std::make_unique<State>(counters);
    const char* const name = "sum";
    auto range = KPROF_PARAMS(NVPW_CounterDataCombiner_CreateRange_Params, rangeIndexDst);
    range.pCounterDataCombiner = state->combiner;
    range.numDescriptions = 1;
    range.ppDescriptions = &name;
    KPROF_NVPERF(NVPW_CounterDataCombiner_CreateRange)(&range);
    state_ = std::move(state);
  }
  auto params = KPROF_PARAMS(NVPW_CounterDataCombiner_SumIntoRange_Params, rangeIndexSrc);
  params.pCounterDataCombiner = state_->combiner;
  params.rangeIndexDst = 0;
  params.pCounterDataSrc = counters.data();
  params.rangeIndexSrc = index;
  KPROF_NVPERF(NVPW_CounterDataCombiner_SumIntoRange)(&params);
}

const Bytes& RangeSum::image() const { return state_->image; }

}  // namespace kprof::nvidia
