#include "nvidia/source/pc_sampler.hpp"

#include <cupti_pcsampling.h>

#include <algorithm>

#include "base/keep_forever.hpp"
#include "base/text/strings.hpp"
#include "nvidia/call.hpp"

namespace kprof::nvidia {
namespace {

static_assert(sizeof(CUpti_PCSamplingPCData) == 64,
              "CUPTI 12.4 to 13.5 step through the records by this size.");

// As KPROF_PARAMS, for structs that call their first field `size`.
template <class Params>
Padded<Params> sampling_params(std::size_t size, ContextHandle context) {
  Padded<Params> params;
  std::memset(&params, 0, sizeof params);
  params.size = size;
  params.ctx = context;
  return params;
}

// The records that CUPTI fills: one for each instruction, with room for every stall reason.
class PcBuffer {
 public:
  static constexpr std::size_t most_reasons = 128;  // GPUs have about 40

  PcBuffer() {
    data.size = sizeof data;
    data.collectNumPcs = records_.size();
    data.pPcData = records_.data();
    for (std::size_t i = 0; i < records_.size(); ++i) {
      records_[i].size = sizeof records_[i];
      records_[i].stallReason = &reasons_[i * most_reasons];
    }
    clear();
  }
  PcBuffer(const PcBuffer&) = delete;
  PcBuffer& operator=(const PcBuffer&) = delete;

  // Another profiler found that CUPTI takes `stallReasonCount` for the room in a record.
  void clear() {
    data.totalSamples = data.droppedSamples = data.nonUsrKernelsTotalSamples = 0;
    data.totalNumPcs = data.remainingNumPcs = 0;
    data.hardwareBufferFull = 0;
    for (CUpti_PCSamplingPCData& record : records_) record.stallReasonCount = most_reasons;
  }

  // The functions' names are never freed. CUPTI shares each with its activity records, which a later trace in
  // this process may still read.
  void copy_to(SourceReading& reading, const std::map<std::uint32_t, std::string>& plain_reasons) const {
    // Nothing says whether the later calls for one range repeat these totals, so they are not added up.
    reading.dropped_samples =
        std::max(reading.dropped_samples, static_cast<std::int64_t>(data.droppedSamples));
    reading.unattributed_samples =
        std::max(reading.unattributed_samples, static_cast<std::int64_t>(data.nonUsrKernelsTotalSamples));
    for (std::size_t i = 0; i < records_.size() && i < data.totalNumPcs; ++i) {
      const CUpti_PCSamplingPCData& record = records_[i];
      auto& figures = reading.functions[{record.functionName != nullptr ? record.functionName : "",
                                         static_cast<std::uint32_t>(record.cubinCrc)}];
      for (std::size_t j = 0; j < most_reasons && j < record.stallReasonCount; ++j) {
        const CUpti_PCSamplingStallReason stall = record.stallReason[j];
        const auto reason = plain_reasons.find(std::uint32_t{stall.pcSamplingStallReasonIndex});
        if (reason != plain_reasons.end() && stall.samples != 0)
          figures.push_back({record.pcOffset, reason->second, stall.samples});
      }
    }
  }

  CUpti_PCSamplingData data{};

 private:
  std::vector<CUpti_PCSamplingPCData> records_ = std::vector<CUpti_PCSamplingPCData>(2048);
  std::vector<CUpti_PCSamplingStallReason> reasons_ =
      std::vector<CUpti_PCSamplingStallReason>(records_.size() * most_reasons);
};

// Empty for the rest of CUPTI's list: two totals, and for each reason a `_not_issued` twin, which counts a
// part of the same samples again.
std::string_view plain_reason(std::string_view name) {
  constexpr std::string_view prefix = "smsp__pcsamp_warps_issue_stalled_";
  if (!text::starts_with(name, prefix) || text::ends_with(name, "_not_issued")) return {};
  return name.substr(prefix.size());
}

}  // namespace

struct PcSampler::State {
  ContextHandle context = nullptr;
  PcBuffer kept_by_cupti;  // until it is disabled
  PcBuffer for_reading;
  std::vector<std::uint32_t> reason_indices;
  std::map<std::uint32_t, std::string> plain_reasons;
  int period = 0;
  bool enabled = false;
  bool started = false;
};

// `last` is the last field that the struct had in CUDA 12.6. In each of them that is a pointer.
#define KPROF_SAMPLING_PARAMS(call, last)          \
  sampling_params<CUpti_PCSampling##call##Params>( \
      offsetof(CUpti_PCSampling##call##Params, last) + sizeof(void*), state_->context)

// The buffers come first: another profiler found that allocating between Enable and the configuration fails
// it.
PcSampler::PcSampler(ContextHandle context, std::optional<int> period) : state_(std::make_unique<State>()) {
  state_->context = context;
  auto params = KPROF_SAMPLING_PARAMS(Enable, ctx);
  KPROF_CUPTI(cuptiPCSamplingEnable)(&params);
  state_->enabled = true;
  try {
    learn_stall_reasons();
    configure(period);
    state_->period = period ? *period : ask_for_period();
  } catch (...) {
    disable_quietly();
    throw;
  }
}

PcSampler::~PcSampler() { disable_quietly(); }

void PcSampler::learn_stall_reasons() {
  std::size_t count = 0;
  auto counting = KPROF_SAMPLING_PARAMS(GetNumStallReasons, numStallReasons);
  counting.numStallReasons = &count;
  KPROF_CUPTI(cuptiPCSamplingGetNumStallReasons)(&counting);
  if (count == 0 || count > PcBuffer::most_reasons) {
    throw Trouble({"unsupported_gpu",
                   "PC sampling does not work here: CUPTI lists " + text::counted(count, "stall reason"),
                   "Use the CUPTI of the CUDA version that nvidia-smi shows, and run `kprof doctor`."});
  }

  std::vector<std::array<char, CUPTI_STALL_REASON_STRING_SIZE + 1>> names(count);
  std::vector<char*> pointers(count);
  for (std::size_t i = 0; i < count; ++i) pointers[i] = names[i].data();
  state_->reason_indices.resize(count);
  auto listing = KPROF_SAMPLING_PARAMS(GetStallReasons, stallReasons);
  listing.numStallReasons = count;
  listing.stallReasonIndex = state_->reason_indices.data();
  listing.stallReasons = pointers.data();
  KPROF_CUPTI(cuptiPCSamplingGetStallReasons)(&listing);
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view reason = plain_reason(pointers[i]);
    if (!reason.empty()) state_->plain_reasons.emplace(state_->reason_indices[i], reason);
  }
}

// The size of the hardware's buffer is left alone: another profiler found that setting it breaks GetData.
void PcSampler::configure(std::optional<int> period) {
  constexpr std::size_t scratch_bytes = 16 << 20;  // for 88,000 instructions; the default holds 5,500
  std::vector<CUpti_PCSamplingConfigurationInfo> attributes;
  const auto set = [&](CUpti_PCSamplingConfigurationAttributeType type) -> auto& {
    attributes.emplace_back().attributeType = type;
    return attributes.back().attributeData;
  };
  if (period) {
    set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD).samplingPeriodData = {
        static_cast<std::uint32_t>(*period)};
  }
  set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_STALL_REASON).stallReasonData = {
      state_->reason_indices.size(), state_->reason_indices.data()};
  set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SCRATCH_BUFFER_SIZE).scratchBufferSizeData = {scratch_bytes};
  set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_COLLECTION_MODE).collectionModeData = {
      CUPTI_PC_SAMPLING_COLLECTION_MODE_CONTINUOUS};
  set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_ENABLE_START_STOP_CONTROL).enableStartStopControlData = {1};
  set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_OUTPUT_DATA_FORMAT).outputDataFormatData = {
      CUPTI_PC_SAMPLING_OUTPUT_DATA_FORMAT_PARSED};
  set(CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER).samplingDataBufferData = {
      &state_->kept_by_cupti.data};

  auto params = KPROF_SAMPLING_PARAMS(ConfigurationInfo, pPCSamplingConfigurationInfo);
  params.numAttributes = attributes.size();
  params.pPCSamplingConfigurationInfo = attributes.data();
  const auto& set_attributes = KPROF_CUPTI(cuptiPCSamplingSetConfigurationAttribute);
  set_attributes(&params);
  for (const auto& attribute : attributes) set_attributes.check(attribute.attributeStatus);
}

// CUPTI's own period depends on the GPU. A refusal is no reason to do without samples, so it then guesses.
int PcSampler::ask_for_period() {
  constexpr int guess = 11;
  CUpti_PCSamplingConfigurationInfo attribute{};
  attribute.attributeType = CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD;
  auto params = KPROF_SAMPLING_PARAMS(ConfigurationInfo, pPCSamplingConfigurationInfo);
  params.numAttributes = 1;
  params.pPCSamplingConfigurationInfo = &attribute;
  if (KPROF_CUPTI(cuptiPCSamplingGetConfigurationAttribute).raw(&params) != CUPTI_SUCCESS) return guess;
  const auto period = static_cast<int>(attribute.attributeData.samplingPeriodData.samplingPeriod);
  return period >= shortest_period && period <= longest_period ? period : guess;
}

void PcSampler::start() {
  auto params = KPROF_SAMPLING_PARAMS(Start, ctx);
  KPROF_CUPTI(cuptiPCSamplingStart)(&params);
  state_->started = true;
}

void PcSampler::stop() {
  auto params = KPROF_SAMPLING_PARAMS(Stop, ctx);
  KPROF_CUPTI(cuptiPCSamplingStop)(&params);
  state_->started = false;
}

// CUPTI first hands over what it has moved into its own buffer, and `remainingNumPcs` may count only what did
// not fit there. So the reading ends with a call that gives nothing.
SourceReading PcSampler::read() {
  SourceReading reading;
  reading.period = state_->period;
  PcBuffer& buffer = state_->for_reading;
  const auto& get_data = KPROF_CUPTI(cuptiPCSamplingGetData);
  do {
    buffer.clear();
    auto params = KPROF_SAMPLING_PARAMS(GetData, pcSamplingData);
    params.pcSamplingData = &buffer.data;
    const CUptiResult result = get_data.raw(&params);
    reading.overflowed = buffer.data.hardwareBufferFull != 0;
    if (reading.overflowed) break;
    get_data.check(result);
    buffer.copy_to(reading, state_->plain_reasons);
  } while (buffer.data.totalNumPcs != 0);
  return reading;
}

SourceReading PcSampler::disable() {
  SourceReading rest;
  rest.period = state_->period;
  auto params = KPROF_SAMPLING_PARAMS(Disable, ctx);
  KPROF_CUPTI(cuptiPCSamplingDisable)(&params);
  state_->enabled = state_->started = false;
  state_->kept_by_cupti.copy_to(rest, state_->plain_reasons);
  rest.dropped_samples = rest.unattributed_samples = 0;  // `read` has had them
  return rest;
}

#undef KPROF_SAMPLING_PARAMS

void PcSampler::disable_quietly() noexcept {
  try {
    if (state_ && state_->started) stop();
    if (state_ && state_->enabled) disable();
  } catch (const std::exception&) {
    abandon();
  }
}

void PcSampler::abandon() noexcept { base::keep_forever(state_.release()); }

bool PcSampler::started() const { return state_->started; }

}  // namespace kprof::nvidia
