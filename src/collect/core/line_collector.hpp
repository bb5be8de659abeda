#pragma once

#include "collect/core/collector.hpp"

namespace kprof::collect {

/// With this many samples, a line's share is right to about one point.
constexpr std::int64_t ample_samples = 10'000;

/// What the runs so far have given.
struct SamplingProgress {
  std::uint64_t launches = 0;  ///< That were selected, whether they gave samples or not.
  std::int64_t samples = 0;
  bool keeps_failing = false;  ///< CUPTI has failed several launches in a row.
  bool overflowed = false;     ///< A launch filled the GPU's buffer, and so is missing.
};

/// Finds the source lines of one Session::measure. It adds up the launches of all the runs that it is given,
/// and hands over no records. It listens for cubins from its construction on.
///
/// Call `prepare_measurement` before the first run that is sampled, and before the run that is counted.
/// Without `may_enable_again`, call it before every run.
class LineCollector : public Collector {
 public:
  virtual SamplingProgress progress() = 0;
  /// Discards the runs so far, but keeps the periods that it has learnt from them. It frees device memory,
  /// and `prepare_measurement` must follow.
  virtual void start_afresh() = 0;
  /// From now on it counts what each instruction does, instead of sampling.
  virtual void count_instructions() = 0;
  /// Gives the measurement its tables and totals, and makes it `incomplete` if they fall short. Call it after
  /// `finish`.
  virtual void add_lines_to(Record::Data& measurement) = 0;
};

}  // namespace kprof::collect
