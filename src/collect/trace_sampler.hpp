#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "collect/captures.hpp"
#include "collect/trace_books.hpp"
#include "collect/trace_ticker.hpp"

namespace kprof::collect {

/// The buffers and the trigger for samples `interval` nanoseconds apart. It leaves `config` unset.
nvidia::SamplingPlan plan_sampling(int device, std::string_view chip, std::int64_t interval);

/// Samples one GPU from its construction until `finish`, and drains it on a thread of its own. It does not
/// throw for CUPTI: trouble is diagnosed, and ends the curves. Thread-safe.
class CurveSampler {
 public:
  /// The caller holds a Captures::Pass.
  CurveSampler(const Device& device, std::int64_t interval, Recorder& recorder, Captures& captures,
               TraceBooks& books);

  ~CurveSampler() { finishing_ = true; }
  CurveSampler(const CurveSampler&) = delete;
  CurveSampler& operator=(const CurveSampler&) = delete;

  /// Hands over some completed samples, unless a capture is open. True if more may be waiting.
  bool drain_some();
  /// Gives the sample in progress time to complete.
  void wait_for_sample() const;
  /// Hands over the last samples and frees the counters.
  void finish();

 private:
  using Decoded = nvidia::PmSampler::Decoded;

  void start(Device device);
  Decoded decode();
  void restart();
  void give_up(const std::exception& error);

  const int device_;
  const std::int64_t interval_;
  Recorder& recorder_;
  Captures& captures_;
  TraceBooks& books_;
  std::mutex mutex_;
  nvidia::SamplingPlan plan_;
  std::unique_ptr<nvidia::PmSampler> sampler_;
  std::atomic<bool> finishing_{false};
  std::optional<Ticker> ticker_;
};

}  // namespace kprof::collect
