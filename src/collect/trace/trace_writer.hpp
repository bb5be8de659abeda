#pragma once

#include <map>

#include "collect/core/kernel_tally.hpp"
#include "collect/core/node_selector.hpp"
#include "collect/trace/sample_history.hpp"
#include "collect/trace/subjects.hpp"
#include "collect/trace/trace_collector.hpp"
#include "nvidia/counters/pm_sampler.hpp"

namespace kprof::collect {

/// How tracing went for one call, from best to worst.
enum class TraceResult : std::uint8_t {
  traced,
  partial,  ///< Some of its activity records may be missing.
  lost,     ///< It has no timed activity record.
  faulted,  ///< A kernel of its context faulted before it was known to have ended.
  refused,  ///< The call failed.
};

/// A range's work so far.
struct RangeTotals {
  std::shared_ptr<BoundRange> range;
  std::size_t awaited = 0;       ///< Calls in it that are not written yet.
  std::uint64_t held_since = 0;  ///< When it closed, if its turn came before theirs.
  std::uint64_t launches = 0;
  std::uint64_t untraced = 0;
  TraceResult worst = TraceResult::traced;
  std::int64_t kernel_time = 0;
  SampledSpan covered;
  KernelTally kernels;
};

/// A call and the activity records that it gave.
struct TracedWork {
  struct Part {
    nvidia::Activity activity;  ///< Its span is in the session's time.
    bool timed = false;
    std::shared_ptr<const Kernel> kernel;
  };

  Work work;
  std::vector<Part> parts;
  std::vector<std::shared_ptr<RangeTotals>> ranges;
};

/// Turns traced work and samples into records and curves. Not thread-safe.
class TraceWriter {
 public:
  /// `origin` is the CUPTI timestamp that spans count from.
  TraceWriter(Recorder& recorder, const TraceOptions& options, std::uint64_t origin);

  /// Every activity record comes through here, selected or not.
  void observe(const nvidia::Activity& activity);
  /// `launched` is the kernel that the call named, where this is its record.
  TracedWork::Part part_of(const nvidia::Activity& activity, const std::shared_ptr<const Kernel>& launched);

  void begin_samples(int device, const std::vector<std::string>& metrics);
  void add_samples(int device, const nvidia::Samples& samples);
  /// `why` is for the records that then lack averages, and empty if nothing went wrong.
  void end_samples(int device, const std::string& why);
  /// Whether samples that are still to come would cover some of this work.
  [[nodiscard]] bool awaits_samples(const TracedWork& traced) const;

  void write(TracedWork& traced, TraceResult traced_as);
  void write(const RangeTotals& totals);

  /// The latest moment that is known to have passed on a GPU.
  [[nodiscard]] std::int64_t now() const { return now_; }
  void forget_until(std::int64_t time);
  [[nodiscard]] Span session_time(Span span) const;

  /// Whether the range's record goes straight to a journal.
  [[nodiscard]] bool is_journalled(const BoundRange& range) const;
  /// How many such ranges have been written. This one is thread-safe.
  [[nodiscard]] std::uint64_t journalled_ranges() const { return journalled_ranges_; }

 private:
  struct Gpu {
    SampleHistory samples;
    bool sampling = false;
    std::vector<std::string> sampled;
    /// `kernel_time`, for spans of several parts `elapsed`, and then the sampled metrics.
    std::shared_ptr<const model::Columns> kernel_columns;
    std::shared_ptr<const model::Columns> span_columns;
    std::shared_ptr<const model::Detail> without_samples;  ///< Null where no curves were asked for.
  };

  Gpu& gpu(int device);
  void extend(SampledSpan& covered, const TracedWork& traced, const TracedWork::Part& part);
  void count_towards_ranges(const TracedWork& traced, TraceResult traced_as);
  void add_part(RangeTotals& totals, const TracedWork& traced, const TracedWork::Part& part);
  void write_nodes(TracedWork& traced, TraceResult traced_as);
  /// `work` is the traced call's, but with the path and the occurrence of this part.
  void write_part(const TracedWork& traced, const Work& work, const TracedWork::Part& part,
                  TraceResult traced_as);
  Record::Data range_record(const RangeTotals& totals);
  void write_call(const TracedWork& traced, TraceResult traced_as);
  void fill(Record::Data& record, const std::shared_ptr<const model::Columns>& columns,
            const SampledSpan& covered, std::int64_t kernel_time);

  Recorder& recorder_;
  const bool launch_records_;
  const std::int64_t origin_;
  std::shared_ptr<const model::Detail> shortfall_;
  std::int64_t now_ = INT64_MIN;
  std::atomic<std::uint64_t> journalled_ranges_{0};
  bool transfers_described_ = false;
  TraceSubjects subjects_;
  std::map<std::uint32_t, KernelHistory> kernels_;  // by CUPTI's device number
  std::map<int, Gpu> gpus_;
};

}  // namespace kprof::collect
