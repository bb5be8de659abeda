#pragma once

#include <cupti_callbacks.h>
#include <cupti_driver_cbid.h>
#include <cupti_range_profiler.h>

#include <functional>
#include <list>
#include <mutex>

#include "gpu.hpp"
#include "nvidia/call.hpp"
#include "nvidia/counters/pm_sampler.hpp"
#include "nvidia/tracing/activity.hpp"

// CUPTI with nothing in between, for experiments that break the rules that kprof keeps.
namespace lab {

namespace nvidia = kprof::nvidia;
using Names = std::vector<std::string>;

/// Takes CUPTI's subscription, once. It does not initialise CUDA.
void subscribe();
void listen(CUpti_CallbackDomain domain, CUpti_CallbackId id, std::function<void(const void* data)> hear);
/// Calls `action` on entering and on leaving every cuLaunchKernel.
void in_launches(const std::function<void(bool entering)>& action);
/// Subscribes, makes a context, initialises the profiler and loads the kernels.
void open_gpu();
/// Becomes the user `nobody`. False if the process is root and cannot stop being so.
bool give_up_root();

/// Answers with what `experiment` returns, or with the call that CUPTI refused. The label is printed first,
/// so that a crash shows where it happened.
void observe(const std::string& label, const std::function<std::string()>& experiment);
/// Into the folder that the kit archives.
void save_image(const std::string& name, const nvidia::Bytes& image);

/// Makes a CUPTI call with guard bytes behind `params` and the room that KPROF_PARAMS gives it, and fails the
/// case if CUPTI writes to them. A refusal throws Trouble.
template <class Entry, class Params>
void call_guarded(const Entry& entry, Params& params) {
  using Guard = std::array<std::uint8_t, 1024>;
  Guard pattern{};
  pattern.fill(0xA5);
  struct {
    Params params;
    Guard guard;
  } guarded{params, pattern};
  const int result = entry.raw(&guarded.params);
  params = guarded.params;
  if (guarded.guard != pattern)
    FAIL_CHECK(std::string(entry.name) << " wrote past the room behind its struct");
  entry.check(result);
}

/// Warps launched, duration and SM activity, in that order: one pass.
Names one_pass();
/// The same and more: several passes.
Names many_passes();

struct Config {
  Names metrics = one_pass();
  CUpti_ProfilerRange range = CUPTI_UserRange;
  CUpti_ProfilerReplayMode replay = CUPTI_UserReplay;
  std::uint16_t level = 1;
  std::size_t capacity = 64;
};

/// A Range Profiler object on the current context, which checks no order. A refused call throws Trouble.
class Profiler {
 public:
  explicit Profiler(const Config& config = {});
  ~Profiler();
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;

  /// With a new image. The old ones stay alive.
  void configure(const Config& config);
  void start();
  void push(const std::string& name);
  void pop();
  /// Returns whether that was the last pass.
  bool stop();
  std::size_t decode();
  /// Empties the image.
  void clear();

  /// Push, a launch of that many warps, a wait, Pop.
  void range(const std::string& name, unsigned warps);
  /// Start, `work` and Stop, until the last pass. Returns how many there were.
  int run_passes(const std::function<void()>& work);
  /// Decodes, and gives the first metric of each range: its warps, unless the config has other metrics.
  std::vector<double> counts();
  /// Decodes, saves the image under this name, and lists its ranges with their warps.
  std::string result(const std::string& image_name);

  [[nodiscard]] const nvidia::Bytes& image() const { return images_.back(); }
  [[nodiscard]] const nvidia::CounterConfig& config() const { return configs_.back(); }

 private:
  void disable();

  CUpti_RangeProfiler_Object* object_ = nullptr;
  std::list<nvidia::CounterConfig> configs_;
  std::list<nvidia::Bytes> images_;
  std::list<std::string> names_;
  int depth_ = 0;
  bool started_ = false;
};

std::vector<double> values_of(const nvidia::CounterConfig& config, const nvidia::Bytes& image,
                              std::size_t index);

/// kprof's curves at 50 us, with a hardware buffer of this size.
nvidia::SamplingPlan sampling_plan(std::size_t buffer_mebibytes = 64);

/// Keeps the activity records that CUPTI delivers.
class Trace final : public nvidia::ActivityReceiver {
 public:
  Trace() : trace(*this) { trace.enable(); }
  /// Waits for the GPU, flushes, and takes the kernels' records.
  std::vector<nvidia::Activity> take_kernels();
  /// Takes those that have come so far.
  std::vector<nvidia::Activity> take_delivered();
  /// Whether kprof has failed to read a buffer.
  [[nodiscard]] bool failed() const { return failed_; }

 private:
  void receive(const nvidia::ActivityBatch& batch) noexcept override;

  std::atomic<bool> failed_{false};
  std::mutex mutex_;
  std::vector<nvidia::Activity> kernels_;

 public:
  nvidia::ActivityTrace trace;  // last, since it delivers until it is destroyed
};

}  // namespace lab
