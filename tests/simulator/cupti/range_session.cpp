// The order of calls: configs, passes, pushes and pops.
#include "cupti/range_session.hpp"

#include <algorithm>

#include "core/faults.hpp"

namespace sim {
namespace {

constexpr size_t kMostRangesPerPass = 2000;
constexpr size_t kLongestRangeName = 64;

bool is_valid(const CUpti_RangeProfiler_SetConfig_Params& p) {
  return p.pConfig != nullptr && p.configSize != 0 && p.pCounterDataImage != nullptr &&
         (p.range == CUPTI_AutoRange || p.range == CUPTI_UserRange) && p.replayMode > CUPTI_Replay_INVALID &&
         p.replayMode < CUPTI_Replay_COUNT && p.maxRangesPerPass != 0 && p.minNestingLevel != 0 &&
         p.numNestingLevels != 0;
}

// Push and Pop are ordered with the default stream only. Another thread's launch may fall on either side.
bool races_with_this_thread(const Stream& stream) {
  return stream.busy() && !stream.is_legacy() && stream.last_thread == &this_thread();
}

}  // namespace

Image& RangeSession::image() const {
  check_mapped(settings_.pCounterDataImage, "the counter image");
  Image& image = Image::at(settings_.pCounterDataImage, settings_.counterDataImageSize);
  if (image.layout != layout_) violation("the counter image holds other metrics than it did at SetConfig");
  return image;
}

void RangeSession::require_config() const {
  if (!config_) violation("SetConfig has not succeeded");
  config_->check_intact();
  image();
}

CUptiResult RangeSession::configure(const CUpti_RangeProfiler_SetConfig_Params& params) {
  if (started_) return out_of_order("the profiler is started");
  if (!is_valid(params)) return CUPTI_ERROR_INVALID_PARAMETER;
  const bool user_range = params.range == CUPTI_UserRange;
  if ((user_range && params.replayMode == CUPTI_KernelReplay) ||
      params.maxRangesPerPass > kMostRangesPerPass) {
    return CUPTI_ERROR_INVALID_OPERATION;
  }
  if (config_) return CUPTI_SUCCESS;  // and nothing changes, not even the pass
  if (!user_range &&
      (params.minNestingLevel != 1 || params.numNestingLevels != 1 || params.targetNestingLevel > 1)) {
    violation("auto range takes one nesting level, from level 1, and a target of 0 or 1");
  }

  const Gpu& gpu = context_.device->gpu;
  const Image& image = Image::at(params.pCounterDataImage, params.counterDataImageSize);
  const HeldConfig config(params.pConfig, params.configSize, gpu, false);
  const size_t level =
      user_range ? std::max(params.targetNestingLevel, params.minNestingLevel) : params.targetNestingLevel;
  if (params.passIndex >= config.passes() ||
      level >= size_t{params.minNestingLevel} + params.numNestingLevels) {
    return CUPTI_ERROR_INVALID_PARAMETER;
  }

  const std::vector<std::string> metrics = image.metrics();
  formulas_ = formulas_for(metrics, gpu);
  for (const std::string& metric : metrics) collected_.push_back(config.collects(metric));
  settings_ = params;
  config_ = config;
  layout_ = image.layout;
  passes_ = replays_kernels() ? 1 : std::min(config.passes(), kMaxPasses);
  pass_ = replays_kernels() ? 0 : params.passIndex;
  level_ = level;
  return CUPTI_SUCCESS;
}

// The profiler writes to the image that was initialised last, whichever SetConfig named.
CUptiResult RangeSession::initialise_image(uint8_t* bytes, size_t size) {
  if (const CUptiResult result = images_.initialise(bytes, size)) return result;
  settings_.pCounterDataImage = bytes;
  settings_.counterDataImageSize = size;
  return CUPTI_SUCCESS;
}

CUptiResult RangeSession::start() {
  require_config();
  if (started_) return out_of_order("the profiler is started already");
  if (has_had_its_pass_) violation("under application replay an object gives one pass");
  if (has_wrapped_ && has(Fault::no_restart)) return refuse(CUPTI_ERROR_INVALID_OPERATION);
  if (has(Fault::counters_busy)) return refuse(CUPTI_ERROR_HARDWARE_BUSY);
  started_ = true;
  ranges_in_pass_ = 0;
  next_number_ = first_number_;
  return CUPTI_SUCCESS;
}

CUptiResult RangeSession::stop(CUpti_RangeProfiler_Stop_Params& params) {
  if (!started_) return out_of_order("the profiler is not started");
  if (!names_.empty()) return out_of_order("range \"" + names_.back() + "\" is still pushed");
  started_ = false;
  pass_ = (pass_ + 1) % passes_;
  bool finished = pass_ == 0;
  if (finished && !automatic()) {
    finished = ++level_ == size_t{settings_.minNestingLevel} + settings_.numNestingLevels;
    if (finished) level_ = settings_.minNestingLevel;
  }
  if (finished) first_number_ = next_number_;
  const bool several_passes = passes_ * settings_.numNestingLevels > 1;
  has_had_its_pass_ = several_passes && settings_.replayMode == CUPTI_ApplicationReplay;
  has_wrapped_ = finished && !replays_kernels();
  params.passIndex = pass_;
  params.targetNestingLevel = level_;
  params.isAllPassSubmitted = finished ? 1 : 0;
  return CUPTI_SUCCESS;
}

CUptiResult RangeSession::push(const std::string& name) {
  if (!started_) return out_of_order("the profiler is not started");
  if (name.size() > kLongestRangeName) violation("a name over 64 bytes may be cut short");
  if (in_callback() && has(Fault::no_push_in_callback)) return refuse(CUPTI_ERROR_INVALID_OPERATION);
  if (in_callback() && automatic() && has(Fault::no_push_in_auto_range))
    return refuse(CUPTI_ERROR_INVALID_OPERATION);
  names_.push_back(name);
  if (automatic() || names_.size() != level_) return CUPTI_SUCCESS;
  open_.emplace(OpenRange{Tally(formulas_), {}, false});
  for (const Stream* stream : context_.streams) {
    if (!races_with_this_thread(*stream)) continue;
    open_->tally.add(stream->last);  // still running, so it leaks in
    open_->clock.run(stream->last, *stream);
  }
  return CUPTI_SUCCESS;
}

CUptiResult RangeSession::pop() {
  if (names_.empty()) return out_of_order("no range is pushed");
  if (in_callback() && has(Fault::no_push_in_callback)) return refuse(CUPTI_ERROR_INVALID_OPERATION);
  if (open_ && names_.size() == level_) {
    for (const Stream* stream : context_.streams) {
      if (!races_with_this_thread(*stream)) continue;
      out_of_order("stream " + std::to_string(stream->id) + " may still be running; synchronise it first");
      open_->tally = Tally(formulas_);  // reached only after a failure: the counts are lost
    }
    std::string path = names_.front();
    for (size_t i = 1; i < names_.size(); ++i) path += kNameSeparator + names_[i];
    keep(std::move(path), open_->tally.finish(open_->clock.elapsed_ns(), open_->clock.busy_ns()));
    open_.reset();
  }
  names_.pop_back();
  return CUPTI_SUCCESS;
}

}  // namespace sim
