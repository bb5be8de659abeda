#include "collect/trace_sampler.hpp"

#include <algorithm>

#include "metrics/resolve.hpp"
#include "nvidia/trouble.hpp"

namespace kprof::collect {
namespace {

constexpr std::chrono::milliseconds drain_pause{25};

// Samplers whose time ran out during a stream capture, when the profiler must not be called. The next one to
// start frees their counters.
class ParkedSamplers {
 public:
  void park(std::unique_ptr<nvidia::PmSampler> sampler) {
    const std::lock_guard lock(mutex_);
    samplers_.push_back(std::move(sampler));
  }
  void clear() {
    const std::lock_guard lock(mutex_);
    samplers_.clear();
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<nvidia::PmSampler>> samplers_;
};

ParkedSamplers& parked_samplers() {
  static auto* const parked = new ParkedSamplers;
  return *parked;
}

}  // namespace

nvidia::SamplingPlan plan_sampling(int device, std::string_view chip, std::int64_t interval) {
  // NVIDIA gives no size for a raw sample. A decoded one takes about this much.
  constexpr std::int64_t sample_bytes = 16 << 10;
  constexpr std::int64_t mebibyte = 1 << 20;
  const std::int64_t per_second = 1'000'000'000 / interval;
  nvidia::SamplingPlan plan;
  plan.device = device;
  plan.by_cycles = nvidia::samples_by_cycles(chip);
  // The system clock runs near 1 GHz and cannot be queried. Each sample carries its true times.
  plan.interval = static_cast<std::uint64_t>(interval);
  plan.hardware_buffer_bytes = static_cast<std::size_t>(
      std::clamp<std::int64_t>(per_second * sample_bytes / mebibyte, 64, 512) * mebibyte);
  plan.samples_per_decode =
      static_cast<std::uint32_t>(std::clamp<std::int64_t>(per_second * drain_pause.count() / 500, 64, 1024));
  return plan;
}

CurveSampler::CurveSampler(const Device& device, std::int64_t interval, Recorder& recorder,
                           Captures& captures, TraceBooks& books)
    : device_(device.index), interval_(interval), recorder_(recorder), captures_(captures), books_(books) {
  try {
    start(device);
    ticker_.emplace("kprof-samples", drain_pause, [this] {
      while (!finishing_ && drain_some()) {
      }
    });
  } catch (const std::exception& error) {
    give_up(error);
  }
}

void CurveSampler::start(Device device) {
  parked_samplers().clear();
  nvidia::initialise_profiler();
  nvidia::require_support(device_, nvidia::CounterApi::pm_sampling);
  device.chip = nvidia::chip_name(device_);
  recorder_.add_device(device);
  const auto curves = metrics::resolve_curves(device.chip, nvidia::sampling_availability(device_));
  plan_ = plan_sampling(device_, device.chip, interval_);
  plan_.config = curves->all;
  sampler_ = std::make_unique<nvidia::PmSampler>(plan_);
  recorder_.add_metrics(device_, curves);
  books_.with([&](Ledger&, TraceWriter& writer) { writer.begin_samples(device_, plan_.config->metrics()); });
  // The first sample is junk, and would otherwise hold the first kernels.
  wait_for_sample();
  wait_for_sample();
}

void CurveSampler::wait_for_sample() const {
  constexpr std::int64_t longest = 100'000'000;
  std::this_thread::sleep_for(std::chrono::nanoseconds(std::min(interval_, longest)));
}

nvidia::PmSampler::Decoded CurveSampler::decode() {
  nvidia::Samples samples;
  const Decoded decoded = sampler_->decode(samples);
  if (!samples.spans.empty()) books_.note(TraceBooks::Sampled{device_, std::move(samples)});
  if (decoded != Decoded::overflow) return decoded;
  recorder_.diagnose({"samples_lost",
                      "the curves of GPU " + std::to_string(device_) +
                          " have gaps: cuptiPmSamplingDecodeData found that the sample buffer had overflowed",
                      "Raise Options::sample_interval or KPROF_SAMPLE_INTERVAL."});
  return decoded;
}

// An overflow ends the sampling session, and configuring it again in place can break decoding.
void CurveSampler::restart() {
  sampler_->stop();
  sampler_->disable();
  sampler_ = std::make_unique<nvidia::PmSampler>(plan_);
}

// One image at a time, and with no queueing for the lock: where samples come faster than they are read,
// nobody may wait for the draining to end.
bool CurveSampler::drain_some() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    return true;
  }
  const Captures::Pass pass(captures_);
  if (!pass || !sampler_) return false;
  try {
    const Decoded decoded = decode();
    if (decoded == Decoded::overflow) restart();
    return decoded == Decoded::some;
  } catch (const std::exception& error) {
    give_up(error);
    return false;
  }
}

void CurveSampler::finish() {
  finishing_ = true;
  ticker_.reset();
  const Captures::Pass pass(captures_);
  const std::lock_guard lock(mutex_);
  if (!sampler_) return;
  try {
    if (pass) {
      sampler_->stop();
      while (decode() == Decoded::some) {
      }
      sampler_->disable();
      sampler_.reset();
    } else {
      parked_samplers().park(std::move(sampler_));
    }
    books_.with([&](Ledger&, TraceWriter& writer) { writer.end_samples(device_, ""); });
  } catch (const std::exception& error) {
    give_up(error);
  }
}

void CurveSampler::give_up(const std::exception& error) {
  Diagnostic diagnostic = nvidia::diagnose(error);
  const std::string cause = diagnostic.message;
  const std::string gpu = "GPU " + std::to_string(device_);
  diagnostic.message = sampler_ ? "the curves of " + gpu + " end early: " + cause
                                : gpu + " gets kernel times and launch statistics but no curves: " + cause;
  if (!sampler_ && diagnostic.code == "call_failed") {
    diagnostic.fix.insert(0,
                          "CUPTI may refuse to start inside a launch: with a context current, open a range "
                          "before the first one. ");
  }
  diagnostic.fix += " To do without curves, set Options::sample_interval or KPROF_SAMPLE_INTERVAL to 0.";
  sampler_.reset();
  books_.with([&](Ledger&, TraceWriter& writer) { writer.end_samples(device_, cause); });
  recorder_.diagnose(diagnostic);
}

}  // namespace kprof::collect
