#pragma once

#include <string>

#include "collect/core/outcome.hpp"
#include "collect/measure/measured_work.hpp"
#include "collect/measure/repeats.hpp"
#include "collect/measure/stage.hpp"

namespace kprof::collect {

/// Thrown when a measurement cannot go on. Unlike nvidia::Trouble, it needs no diagnostic.
class MeasurementStopped : public Error {
 public:
  explicit MeasurementStopped(const std::string& reason, Status record_status = Status::unavailable)
      : Error(reason), status(record_status) {}
  Status status;
};

/// Runs a measurement's work on one context, each time with the collector that its caller names. The caller
/// decides how often. While it exists, the context's other work goes to no collector.
///
/// Its functions throw MeasurementStopped, nvidia::Trouble, and whatever the work throws.
class SampleTaker {
 public:
  /// The arguments must outlive it. The caller holds the context's `measuring` mutex.
  SampleTaker(Engine& engine, Thread& thread, ContextState& context, const std::string& name,
              MeasuredWork& work, const MeasureOptions::Data& options);
  ~SampleTaker();
  SampleTaker(const SampleTaker&) = delete;
  SampleTaker& operator=(const SampleTaker&) = delete;

  /// Makes the stage ready, and runs the warm-up. Call it first.
  void warm_up();
  /// Runs the work until its record comes, which takes one run for each pass.
  Repeat take_sample(Route route);
  /// From now on, the end of the context or of the session also releases `lines`.
  void use_for_lines(std::shared_ptr<Collector> lines);
  /// Runs the work once for that collector, which adds up its runs and hands over no records.
  void run_for_lines();
  /// Calls `allocate` while there is no checkpoint, since a checkpoint does not survive an allocation.
  void between_checkpoints(const std::function<void()>& allocate);

 private:
  void set_route(Route route, bool takes_ranges);
  void undo_runs();
  void prepare_run(bool is_measured);
  Path run_pass(const Route& route);

  Engine& engine_;
  Thread& thread_;
  ContextState& context_;
  const std::string& name_;
  MeasuredWork& work_;
  const MeasureOptions::Data& options_;
  std::uint64_t first_range_id_ = UINT64_MAX;
  Stage stage_;
  std::shared_ptr<Collector> lines_;
};

}  // namespace kprof::collect
