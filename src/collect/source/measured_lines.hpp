#pragma once

#include "collect/core/line_collector.hpp"
#include "collect/source/launch_profiler.hpp"

namespace kprof::collect {

/// The source lines of one Session::measure, which runs on one context.
class MeasuredLines final : public LineCollector {
 public:
  /// With `skips_collectives` it leaves out NCCL's kernels, for a session whose filter does not.
  /// `sample_interval` is as in PeriodPolicy.
  MeasuredLines(Services& services, std::shared_ptr<Cubins> cubins, bool skips_collectives,
                std::int64_t sample_interval)
      : services_(services),
        launches_(services, std::move(cubins), {sample_interval, true}),
        skips_collectives_(skips_collectives) {}

  [[nodiscard]] const CollectorTraits& traits() const override;
  void prepare_measurement(Context& context, bool may_enable_again) override;
  void open(const std::shared_ptr<BoundRange>& /*range*/) override {}
  void close(const std::shared_ptr<BoundRange>& /*range*/) override {}
  void before(Work& work) override;
  void after(Work& work, bool succeeded) override;
  void flush() override {}
  void release(Context& context) override { launches_.release(context); }
  void finish() override;
  void interrupt() override { launches_.interrupt(); }

  SamplingProgress progress() override;
  void start_afresh() override;
  void count_instructions() override;
  void add_lines_to(Record::Data& measurement) override;

 private:
  Services& services_;
  LaunchProfiler launches_;
  const bool skips_collectives_;
  std::atomic<bool> has_skipped_collective_{false};
  bool counts_ = false;  // only the measuring thread uses it
};

}  // namespace kprof::collect
