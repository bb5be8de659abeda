#include "cupti/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/faults.hpp"
#include "core/script.hpp"
#include "core/teardown.hpp"

namespace sim {
namespace {

double scripted_value(const ScriptedSample& sample, const std::string& metric) {
  for (const auto& [part, value] : sample.values) {
    if (contains(metric, part)) return value;
  }
  return 0;
}

void add_sample(Image& image, uint64_t start_ns, uint64_t end_ns, const std::vector<Fraction>& values) {
  Row& row = *image.add_row("");
  row.start_ns = start_ns;
  row.end_ns = end_ns;
  row.complete = 1;
  std::copy(values.begin(), values.end(), row.values());
}

}  // namespace

CUptiResult Sampler::configure(const CUpti_PmSampling_SetConfig_Params& params) {
  if (started_ || config_)
    return out_of_order("configuring in place can break Decode; disable and enable first");
  if (params.pConfig == nullptr || params.configSize == 0 || params.samplingInterval == 0 ||
      params.hardwareBufferSize == 0 || params.triggerMode >= CUPTI_PM_SAMPLING_TRIGGER_MODE_COUNT) {
    return CUPTI_ERROR_INVALID_PARAMETER;
  }
  const Gpu& gpu = device_.gpu;
  const HeldConfig config(params.pConfig, params.configSize, gpu, true);
  const bool by_time = params.triggerMode == CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL;
  const bool keeps_latest =
      params.structSize >=
          CUPTI_PROFILER_STRUCT_SIZE(CUpti_PmSampling_SetConfig_Params, hwBufferAppendMode) &&
      params.hwBufferAppendMode == CUPTI_PM_SAMPLING_HARDWARE_BUFFER_APPEND_MODE_KEEP_LATEST;
  // Turing and GA100 count only cycles, and Turing cannot overwrite.
  if (config.passes() != 1 || (by_time && gpu.major * 10 + gpu.minor <= 80) ||
      (keeps_latest && gpu.major < 8)) {
    return CUPTI_ERROR_NOT_SUPPORTED;
  }
  config_ = config;
  keeps_latest_ = keeps_latest;
  const double ns = static_cast<double>(params.samplingInterval) / (by_time ? 1 : gpu.cycles_per_ns());
  interval_ns_ = static_cast<uint64_t>(std::max(1.0, std::round(ns)));
  buffered_samples_ = params.hardwareBufferSize / kBytesPerSample;
  return CUPTI_SUCCESS;
}

CUptiResult Sampler::start() {
  if (!config_) violation("SetConfig has not succeeded");
  config_->check_intact();
  if (started_) return out_of_order("sampling is started already");
  if (has(Fault::counters_busy)) return refuse(CUPTI_ERROR_HARDWARE_BUSY);
  register_teardown("PM sampling");
  started_ = owes_first_sample_ = true;
  overflowed_ = false;
  started_ns_ = next_sample_ns_ = now_ns();
  work_.clear();
  return CUPTI_SUCCESS;
}

CUptiResult Sampler::stop() {
  if (!started_) return out_of_order("sampling is not started");
  started_ = false;
  stopped_ns_ = now_ns();
  return CUPTI_SUCCESS;
}

void Sampler::ran(const Operation& operation, Stream& /*stream*/) {
  if (started_ && !overflowed_ && !script().has_samples) work_.push_back(operation);
}

// An interval that Stop cuts short gives no sample.
uint64_t Sampler::samples_due() const {
  const uint64_t until = started_ ? now_ns() : stopped_ns_;
  return until > next_sample_ns_ ? (until - next_sample_ns_) / interval_ns_ : 0;
}

// Once it has overflowed it gives nothing more until it is started again.
bool Sampler::overflows() {
  if (has(Fault::pm_overflow) && !fault_spent_) overflowed_ = fault_spent_ = true;
  const uint64_t due = script().has_samples ? 0 : samples_due();
  if (due <= buffered_samples_) return overflowed_;
  next_sample_ns_ += (due - buffered_samples_) * interval_ns_;
  return overflowed_ |= !keeps_latest_;
}

bool Sampler::write_modelled(Image& image) {
  const uint64_t due = samples_due();
  const uint64_t count = std::min(due, image.capacity - image.row_count);
  const uint64_t begin = next_sample_ns_;
  const uint64_t end = begin + count * interval_ns_;
  next_sample_ns_ += due * interval_ns_;
  const std::vector<Formula> formulas = formulas_for(image.metrics(), device_.gpu);
  std::vector<Tally> tallies(count, Tally(formulas));
  for (const Operation& operation : work_) {
    const uint64_t last = std::min(operation.start_ns + operation.duration_ns, end);
    for (uint64_t from = std::max(operation.start_ns, begin); from < last;) {
      const uint64_t index = (from - begin) / interval_ns_;
      const uint64_t to = std::min(last, begin + (index + 1) * interval_ns_);
      tallies[index].add(operation,
                         static_cast<double>(to - from) / static_cast<double>(operation.duration_ns));
      from = to;
    }
  }
  work_.erase(
      std::remove_if(work_.begin(), work_.end(),
                     [&](const Operation& o) { return o.start_ns + o.duration_ns <= next_sample_ns_; }),
      work_.end());

  const auto interval = static_cast<double>(interval_ns_);
  const std::vector<Fraction> idle = Tally(formulas).finish(interval, 0);
  uint64_t start = begin;
  for (const Tally& tally : tallies) {
    const double busy = std::min(interval, tally.work_ns());
    add_sample(image, start, start + interval_ns_, busy > 0 ? tally.finish(interval, busy) : idle);
    start += interval_ns_;
  }
  return count == due;
}

bool Sampler::write_scripted(Image& image) {
  Script& given = script();
  if (started_ && !given.zero_ns) return true;
  const uint64_t zero = given.zero_ns.value_or(started_ns_);
  const std::vector<std::string> metrics = image.metrics();
  bool fitted = true;
  for (; !given.samples.empty(); given.samples.pop_front()) {
    const ScriptedSample& sample = given.samples.front();
    if (started_ && zero + sample.end_ns > now_ns()) break;
    fitted = image.row_count < image.capacity;
    if (!fitted) continue;
    std::vector<Fraction> values;
    values.reserve(metrics.size());
    for (const std::string& metric : metrics)
      values.push_back(Fraction::count(scripted_value(sample, metric)));
    add_sample(image, zero + sample.start_ns, zero + sample.end_ns, values);
  }
  return fitted;
}

CUptiResult Sampler::decode(CUpti_PmSampling_DecodeData_Params& params) {
  if (!config_) violation("SetConfig has not succeeded");
  config_->check_intact();
  register_teardown("decoding PM samples");
  Image& image = Image::at(params.pCounterDataImage, params.counterDataImageSize);
  params.decodeStopReason = CUPTI_PM_SAMPLING_DECODE_STOP_REASON_OTHER;
  params.overflow = overflows() ? 1 : 0;
  if (params.overflow != 0) return CUPTI_ERROR_OUT_OF_MEMORY;

  const size_t first_row = image.row_count;
  if (owes_first_sample_ && image.row_count < image.capacity) {
    // The first sample is junk: it starts at time zero, and its values look real but are not.
    constexpr double kJunk = 1e15;
    add_sample(image, 0, started_ns_, std::vector(image.metric_count, Fraction::count(kJunk)));
    owes_first_sample_ = false;
  }
  const bool fitted = script().has_samples ? write_scripted(image) : write_modelled(image);
  for (size_t row = first_row; gives_zero_timestamps_ && row < image.row_count; ++row)
    image.row(row).start_ns = image.row(row).end_ns = 0;
  // While sampling goes on, a drained buffer gives the stop reason OTHER.
  if (!fitted) {
    params.decodeStopReason = CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL;
    gives_zero_timestamps_ = true;
  } else if (!started_) {
    params.decodeStopReason = CUPTI_PM_SAMPLING_DECODE_STOP_REASON_END_OF_RECORDS;
  }
  const std::vector<std::string> metrics = image.metrics();
  for (size_t i = 0; i < metrics.size(); ++i) {
    if (config_->collects(metrics[i])) continue;
    for (size_t row = first_row; row < image.row_count; ++row)
      image.row(row).values()[i] = Fraction::count(NAN);
  }
  return CUPTI_SUCCESS;
}

}  // namespace sim
