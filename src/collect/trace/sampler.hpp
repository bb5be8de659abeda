#pragma once

#include <atomic>

#include "base/mutex.hpp"
#include "base/periodic_thread.hpp"
#include "collect/sync/captures.hpp"
#include "collect/trace/shared_trace.hpp"

namespace kprof::collect {

/// The buffers and the trigger for samples `interval` nanoseconds apart. It leaves `config` unset.
nvidia::SamplingPlan plan_sampling(int device, std::string_view chip, std::int64_t interval);

/// Samples one GPU from `start` until `finish`. It does not throw for CUPTI: trouble is diagnosed, and ends
/// the curves. `drain` may be called from any thread at any time.
///
/// Every sampling call is made on the sampler's own thread. Other threads hand it a task and wait, but only
/// for ten seconds: inside a callback they may hold a lock of the driver's or the loader's that the task
/// needs. A sampler that cannot stop at `finish`, for that reason or because a capture is open, is parked: it
/// reports nothing more, and the next one to start frees its counters.
class CurveSampler : public std::enable_shared_from_this<CurveSampler> {
 public:
  /// Shared with the task that needs it, which may outlast the wait for it.
  using SharedPermit = std::shared_ptr<const Captures::Permit>;

  CurveSampler(int device, std::int64_t interval, Recorder& recorder, Captures& captures,
               SharedTrace& shared);

  /// `permit` must have been granted. Returns false if it is too early, and is to be called again.
  bool start(Device device, const SharedPermit& permit);
  [[nodiscard]] bool awaits_start() const { return !start_was_tried_; }
  /// Hands over the completed samples, unless a capture is open.
  void drain();
  /// Gives the sample in progress time to complete.
  void wait_for_sample() const;
  /// Hands over the last samples and frees the counters. The recorder and the shared trace are not used
  /// afterwards.
  void finish();

 private:
  using Decoded = nvidia::PmSampler::Decoded;

  bool loader_is_free();
  static void stop_parked(const SharedPermit& permit);
  /// Returns false, and says so, if the thread has not done it in time.
  bool run(base::PeriodicThread::Task step);
  /// Calls `use(recorder, shared_trace)`, unless the sampler has finished.
  template <class Use>
  void tell(Use use);
  void report_loss(const std::string& cause, const std::string& fix);
  void report_failure(const std::exception& error, bool had_started);

  // These run on the sampler's thread:
  void attempt(const base::PeriodicThread::Task& step);
  void begin_sampling(const nvidia::SamplingPlan& plan,
                      const std::shared_ptr<const metrics::Resolved>& curves);
  bool decode();
  void decode_or_restart();
  void decode_unless_capturing();
  void stop();

  const int device_;
  const std::int64_t interval_;
  Captures& captures_;
  std::atomic<bool> start_was_tried_{false};
  std::atomic<bool> finishing_{false};

  base::Mutex telling_{base::Rank::sampler_results};  // never held across a call to CUPTI
  Recorder* recorder_ KPROF_GUARDED_BY(telling_);
  SharedTrace* shared_ KPROF_GUARDED_BY(telling_);

  // Only the sampler's thread uses these two.
  nvidia::SamplingPlan plan_;
  std::unique_ptr<nvidia::PmSampler> sampler_;
  base::PeriodicThread thread_;
};

}  // namespace kprof::collect
