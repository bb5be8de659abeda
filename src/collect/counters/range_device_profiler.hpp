#pragma once

#include <map>
#include <optional>

#include "base/mutex.hpp"
#include "collect/counters/batch.hpp"
#include "collect/counters/device_counters.hpp"
#include "collect/counters/image_rows.hpp"
#include "collect/counters/replay_state.hpp"
#include "collect/counters/segment_log.hpp"

namespace kprof::collect {

/// `ranges` mode on one GPU. At each boundary it ends one flat segment and begins the next:
///
///     Start, { Push, work, Pop }..., Stop, and after the last pass Decode
///
/// With one pass, it reads the image when the image is full, and when a range ends that is outermost or that
/// a journal waits for. Where ReadingPace has changed to batches, it reads less often, and the profiler stays
/// started between ranges with nothing pushed. With more passes, they come from entries of one range
/// (Replay::loop, and Session::measure) or from runs of the program, and the image is read after the last.
class RangeDeviceProfiler {
 public:
  struct Options {
    MetricSet metrics;
    Replay replay = Replay::none;
    std::string replay_folder;
  };
  static constexpr CollectorTraits traits = [] {
    CollectorTraits wanted;
    wanted.wants_copies = wanted.reads_counters = true;
    return wanted;
  }();

  RangeDeviceProfiler(Services& services, const Options& options)
      : services_(services), options_(options), counters_(services, options.metrics, "elapsed") {}

  void check(Context& context);
  void try_out(Context& context);
  void open(const std::shared_ptr<BoundRange>& range);
  void close(const BoundRange& range);
  void before(Work& /*work*/) {}
  void after(const Work& work, bool succeeded) { log_.note(work, succeeded, services_.recorder); }
  /// Ends a replay that is under way, and enables the profiler for the whole set. With `may_enable_again` it
  /// starts with a small image, and a run that outgrows it is repeated with a large one.
  void prepare_measurement(Context& context, bool may_enable_again);
  void flush();
  std::vector<Record::Data> unfinished();
  /// Ends what it can on this context, or on any if null, and disables the profiler there.
  void release(Context* context);
  void interrupt() {}

 private:
  using Clock = ReadingPace::Clock;
  /// A replayed job cannot read its image and go on, so one image must hold all of its segments.
  static constexpr std::size_t most_replayed_segments = 256;
  static constexpr std::size_t few_replayed_segments = 16;

  /// One use of the counters, from the first pass to the last.
  struct Job {
    Context* context = nullptr;
    Arbiter::Turn turn;  // between the passes of a replay, when no range has one
    bool is_measurement = false;
    std::size_t replayed_rows = 0;
    Batch::Method method;
    nvidia::RangeMode mode = nvidia::RangeMode::user_replay;
    std::optional<Batch> batch;       // this pass's; nothing between passes
    std::optional<Batch> first_pass;  // whose ranges get the records
    int passes_done = 0;
    std::uint64_t signature = 0;                    // of the first pass
    std::shared_ptr<const model::Subject> subject;  // of the range whose entries are the passes
    const BoundRange* owner = nullptr;              // its entry that is open
    const BoundRange* last_range = nullptr;         // once the image is full, the only range still measured
    std::optional<ReplayState> state;

    [[nodiscard]] bool replays() const { return method.replay != Replay::none; }
    /// It has one pass and no open range, and waits to be read.
    [[nodiscard]] bool only_holds_unread() const { return !replays() && batch && batch->open_count() == 0; }
  };

  // range_device_profiler.cpp: boundaries and segments
  [[nodiscard]] std::optional<std::string> why_refused(const BoundRange& range) const KPROF_REQUIRES(mutex_);
  void cut_to_open(const std::shared_ptr<BoundRange>& range, const Arbiter::Turn& turn)
      KPROF_REQUIRES(mutex_);
  void cut_to_close(const BoundRange& range) KPROF_REQUIRES(mutex_);
  bool has_room() KPROF_REQUIRES(mutex_);
  void push() KPROF_REQUIRES(mutex_);
  void pop() KPROF_REQUIRES(mutex_);
  [[nodiscard]] bool is_full() const KPROF_REQUIRES(mutex_);
  [[nodiscard]] bool reading_is_due() const KPROF_REQUIRES(mutex_);
  void read_image(bool for_room) KPROF_REQUIRES(mutex_);
  void fit_image(bool was_full) KPROF_REQUIRES(mutex_);
  void count_unread() KPROF_REQUIRES(mutex_);
  void read_ended_ranges() KPROF_REQUIRES(mutex_);
  void finish(const std::string& occasion) KPROF_REQUIRES(mutex_);
  void end_job(const std::string& occasion) KPROF_REQUIRES(mutex_);
  void fail(const Outcome& outcome) KPROF_REQUIRES(mutex_);

  // range_device_profiler_passes.cpp: jobs and their passes
  Job plan(Context& context, bool measurement) KPROF_REQUIRES(mutex_);
  void begin_job(const BoundRange& range) KPROF_REQUIRES(mutex_);
  [[nodiscard]] std::size_t rows_for(const Job& job) const KPROF_REQUIRES(mutex_);
  void end_pass() KPROF_REQUIRES(mutex_);
  void end_run(bool last_pass) KPROF_REQUIRES(mutex_);
  [[nodiscard]] Outcome short_of_passes() const KPROF_REQUIRES(mutex_);

  Services& services_;
  const Options& options_;
  SegmentLog log_;

  base::Mutex mutex_{base::Rank::device_profiler};
  DeviceCounters counters_ KPROF_GUARDED_BY(mutex_);
  ImageRows one_pass_rows_ KPROF_GUARDED_BY(mutex_);
  std::size_t measurement_rows_ KPROF_GUARDED_BY(mutex_) = most_replayed_segments;
  bool may_enable_again_ KPROF_GUARDED_BY(mutex_) = true;  // during the latest measurement
  Clock::time_point last_reading_ KPROF_GUARDED_BY(mutex_);
  std::size_t unread_ KPROF_GUARDED_BY(mutex_) = 0;  // ranges that have ended, as the journal was last told
  std::optional<Job> job_ KPROF_GUARDED_BY(mutex_);
  std::map<const BoundRange*, Arbiter::Turn> turns_ KPROF_GUARDED_BY(mutex_);  // of the open ranges
  std::map<const BoundRange*, Outcome> refused_
      KPROF_GUARDED_BY(mutex_);  // open ranges that will have no values
  bool run_is_over_ KPROF_GUARDED_BY(mutex_) =
      false;  // this process has given its pass of an application replay
};

}  // namespace kprof::collect
