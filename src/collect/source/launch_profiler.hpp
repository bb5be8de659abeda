#pragma once

#include <atomic>
#include <optional>

#include "collect/core/boundary.hpp"
#include "collect/source/device_instruction_counter.hpp"
#include "collect/source/device_sampler.hpp"
#include "collect/source/kernel_profiles.hpp"

namespace kprof::collect {

/// Samples or counts the launches of one GPU, and adds them up in KernelProfiles. A launch runs once, and has
/// its context to itself from its call's entry to its exit:
///
///     entry: wait for the GPU, Start        exit: wait for the GPU, Stop, read
///
/// Everything but `end_launch` and `interrupt` first waits for a launch that is under way. Thread-safe.
class LaunchProfiler {
 public:
  LaunchProfiler(Services& services, std::shared_ptr<Cubins> cubins, const PeriodPolicy& policy,
                 bool counts_instructions = false)
      : services_(services), cubins_(std::move(cubins)), policy_(policy), counts_(counts_instructions) {}

  /// From now on launches are counted, not sampled.
  void count_instructions();
  /// Samples or counts an idle moment, which shows whether that is allowed. With `is_final` CUPTI then stays
  /// as it is, set up for the launches so far, so that no launch makes it allocate device memory. Throws
  /// nvidia::Trouble.
  void try_out(Context& context, bool is_final);

  /// Returns the totals of a missed launch if it cannot be profiled. Otherwise `end_launch` must follow.
  /// `turn` is kept until then.
  std::optional<SourceTotals> begin_launch(Work& work, Arbiter::Turn turn);
  SourceTotals end_launch(const Work& work, bool succeeded);
  SourceTotals miss_launch(const Work& work, const Outcome& outcome);
  /// As Collector::interrupt.
  void interrupt();

  /// From now on a launch runs without being profiled or noted, and so does not turn CUPTI on.
  void ignore_launches();
  /// Turns CUPTI off until the next launch, which brings in the last samples. False if a capture keeps it on.
  bool turn_off();
  /// The same, if it is on for this context, which is ending.
  void release(const Context& context);
  /// Calls `use(profiles, shortfall)` under its lock. `shortfall` is what every profile lacks, or nothing.
  template <class Use>
  auto with_profiles(Use use) {
    const base::Lock lock(mutex_);
    wait_for_launch_to_end();
    return use(profiles_, counter_.shortfall());
  }
  /// The refusal, once CUPTI has failed three launches in a row.
  std::optional<Diagnostic> lasting_failure();

 private:
  struct ProfiledLaunch {
    ProfiledLaunch(Services& services, const Work& launch, Arbiter::Turn arbiters_turn);
    Work work;
    Arbiter::Turn turn;
    Boundary boundary;
    Watchdog::Watch watch;
    Cubins::Moment began = 0;
  };

  void wait_for_launch_to_end() KPROF_REQUIRES(mutex_);
  void reopen() KPROF_REQUIRES(mutex_);
  void learn_gpu(Context& context) KPROF_REQUIRES(mutex_);
  void start(Context& context, SamplingPeriod& period) KPROF_REQUIRES(mutex_);
  SourceTotals read_launch(const Work& work, bool succeeded) KPROF_REQUIRES(mutex_);
  SourceTotals fail_launch(const Work& work, const std::exception& error) KPROF_REQUIRES(mutex_);
  void restart() KPROF_REQUIRES(mutex_);
  void disable() KPROF_REQUIRES(mutex_);
  void take_late_samples() KPROF_REQUIRES(mutex_);

  Services& services_;
  const std::shared_ptr<Cubins> cubins_;
  const PeriodPolicy policy_;
  /// From the end of `begin_launch` to the start of `end_launch`. No call to CUPTI is made under `mutex_`
  /// meanwhile.
  std::atomic<bool> awaits_exit_{false};

  base::Mutex mutex_{base::Rank::source_sampler};
  base::Condition launch_ended_;
  std::optional<ProfiledLaunch> profiled_ KPROF_GUARDED_BY(mutex_);
  DeviceSampler sampler_ KPROF_GUARDED_BY(mutex_){services_.recorder};
  DeviceInstructionCounter counter_ KPROF_GUARDED_BY(mutex_){services_.recorder};
  KernelProfiles profiles_ KPROF_GUARDED_BY(mutex_){services_.recorder, *cubins_, policy_};
  std::string chip_ KPROF_GUARDED_BY(mutex_);
  const void* last_graph_ KPROF_GUARDED_BY(mutex_) = nullptr;  // null if the last launch was a kernel's
  bool counts_ KPROF_GUARDED_BY(mutex_);
  bool ignores_launches_ KPROF_GUARDED_BY(mutex_) = false;
  bool is_final_ KPROF_GUARDED_BY(mutex_) = false;
  bool awaits_restart_ KPROF_GUARDED_BY(mutex_) = false;
  int failures_in_a_row_ KPROF_GUARDED_BY(mutex_) = 0;
  Diagnostic last_failure_ KPROF_GUARDED_BY(mutex_);
};

}  // namespace kprof::collect
