#include "collect/measurer.hpp"

#include <algorithm>

#include "collect/range_collector.hpp"
#include "collect/repeats.hpp"
#include "collect/thread_state.hpp"
#include "collect/trace_collector.hpp"
#include "nvidia/checkpoint.hpp"

namespace kprof::collect {
namespace {

// Holds one repeat's records. Those that come late are other threads', and go to the report as they are.
class RepeatSink : public Sink {
 public:
  explicit RepeatSink(Recorder& recorder) : recorder_(recorder) {}

  void add(Record::Data record) override {
    const std::lock_guard lock(mutex_);
    if (taken_) return recorder_.add(std::move(record));
    records_.push_back(std::move(record));
  }

  // Nothing until the record of the range with this path has come.
  std::optional<Repeat> take(const Path& path) {
    const std::lock_guard lock(mutex_);
    const auto own = std::find_if(records_.begin(), records_.end(), [&](const Record::Data& record) {
      return record.kind == Kind::range && record.subject->path == path;
    });
    if (own == records_.end()) return std::nullopt;
    std::rotate(own, own + 1, records_.end());
    taken_ = true;
    return std::move(records_);
  }

 private:
  Recorder& recorder_;
  std::mutex mutex_;
  Repeat records_;
  bool taken_ = false;
};

template <class Action>
class AtScopeEnd {
 public:
  explicit AtScopeEnd(Action action) : action_(std::move(action)) {}
  ~AtScopeEnd() { action_(); }
  AtScopeEnd(const AtScopeEnd&) = delete;
  AtScopeEnd& operator=(const AtScopeEnd&) = delete;

 private:
  Action action_;
};

class Measurer {
 public:
  Measurer(Engine& engine, std::string_view name, const std::function<void()>& work,
           MeasureOptions::Data options)
      : engine_(engine), name_(name), work_(work), options_(std::move(options)) {}

  Record run() {
    Repeat records;
    try {
      records = measure_on(find_track());
    } catch (const Error& error) {
      if (in_user_code_) throw;
      records = {unmeasured(obstacle_ ? *obstacle_ : verdict_of(error, engine_.recorder()))};
      if (runs_ == runs_undone_) run_unmeasured();  // the work must take effect
    }
    for (std::size_t i = 0; i + 1 < records.size(); ++i) engine_.recorder().add(std::move(records[i]));
    return engine_.recorder().keep(std::move(records.back()));
  }

 private:
  [[noreturn]] void give_up(Verdict verdict) {
    obstacle_ = std::move(verdict);
    throw Error(obstacle_->reason);
  }

  // kprof never guesses a GPU. Without a context, a first run shows which one the work uses.
  Track& find_track() {
    if (const auto obstacle = engine_.obstacle()) give_up({Status::unavailable, *obstacle});
    if (Track* track = engine_.current_track()) return *track;
    run_unmeasured();
    if (options_.restore_memory) {
      give_up({Status::unavailable,
               "restore_memory needs a current context before the first run; call cudaSetDevice"});
    }
    if (Track* track = engine_.current_track()) return *track;
    give_up({Status::empty, "no context was current on its thread, before or after its work"});
  }

  Repeat measure_on(Track& track) {
    const std::lock_guard one_at_a_time(track.measuring);
    track_ = &track;
    const Route route = engine_.settled_route(track);
    if (!route.collector) give_up({Status::unavailable, engine_.obstacle().value_or("")});
    auto* ranges =
        route.style == Route::Style::ranges ? static_cast<RangeCollector*>(route.collector.get()) : nullptr;
    // CUPTI replays a kernel by itself, with no flush between its passes.
    if (route.style == Route::Style::kernels) options_.cache = Cache::uncontrolled;

    const AtScopeEnd back_on_route([&] { engine_.set_detour(track, std::nullopt); });
    engine_.set_detour(track, Route{});
    // Enable allocates device memory, which a checkpoint does not survive.
    if (ranges != nullptr) ranges->clear_for_measurement(track, !options_.restore_memory);
    std::vector<Repeat> counted;
    std::vector<Repeat> timed;
    try {
      set_the_stage();
      while (runs_ < options_.warmup) {
        prepare_run(false);
        call_work();
      }
      counted = repeat(route);
      if (ranges != nullptr && options_.timed && counted.back().back().usable())
        timed = repeat_traced(*ranges);
    } catch (...) {
      if (ranges != nullptr) ranges->clear_for_measurement(track, !options_.restore_memory);
      clear_the_stage();
      throw;
    }
    clear_the_stage();

    Repeat records = fold_repeats(std::move(counted), timed, options_,
                                  [&](Record::Data& record) { engine_.recorder().derive(record); });
    if (route.style != Route::Style::kernels) {
      for (Record::Data& record : records) record.replay = Replay::measure;
    }
    return records;
  }

  // Allocations come first: a checkpoint does not survive one.
  void set_the_stage() {
    const Boundary boundary(engine_.services(), *track_, name_);
    if (options_.cache == Cache::cold) track_->flusher.prepare(track_->device);
    if (options_.restore_memory) checkpoint_.emplace(track_->handle);
  }

  void clear_the_stage() {
    if (!checkpoint_) return;
    try {
      if (track_->ended) checkpoint_->abandon();
      if (!track_->ended) {
        const nvidia::ScopedContext current(track_->handle);
        checkpoint_->free();
      }
    } catch (const nvidia::Trouble& trouble) {
      engine_.recorder().diagnose(trouble);
    }
    checkpoint_.reset();
  }

  void prepare_run(bool is_measured) {
    if (track_->ended) give_up({Status::unavailable, "its context or its session ended while it ran"});
    if (checkpoint_ && runs_ != 0) {
      const Boundary boundary(engine_.services(), *track_, name_);
      checkpoint_->restore();
      runs_undone_ = runs_;
    }
    if (options_.setup) call(options_.setup);
    if (!is_measured) return;
    const Boundary boundary(engine_.services(), *track_, name_);
    if (options_.cache == Cache::cold) track_->flusher.flush();
  }

  std::vector<Repeat> repeat(Route route) {
    std::vector<Repeat> repeats;
    while (static_cast<int>(repeats.size()) < options_.repeats) {
      const auto sink = std::make_shared<RepeatSink>(engine_.recorder());
      route.sink = sink;
      std::optional<Repeat> records;
      while (!records) {
        records = sink->take(run_pass(route));
        if (!records && route.style != Route::Style::ranges)
          give_up({Status::unavailable, "its run left no record"});
      }
      repeats.push_back(std::move(*records));
      if (!repeats.back().back().usable()) break;
    }
    return repeats;
  }

  std::vector<Repeat> repeat_traced(RangeCollector& ranges) {
    Verdict refusal{Status::unavailable,
                    "a range stayed open on another GPU, and tracing must wait for all counters"};
    std::shared_ptr<Collector> tracer;
    const Turns::Turn turn = ranges.make_way_for_tracing();
    try {
      if (turn)
        tracer = make_trace_collector(engine_.recorder(), engine_.services().captures, {0, false, ""});
    } catch (const nvidia::Trouble& trouble) {
      refusal = verdict_of(trouble, engine_.recorder());
    }
    if (!tracer)
      return std::vector<Repeat>(static_cast<std::size_t>(options_.repeats), {unmeasured(refusal)});

    const AtScopeEnd stop_tracing([&] {
      try {
        tracer->release(*track_);
        tracer->finish();
      } catch (const std::exception& error) {
        engine_.recorder().diagnose(error);
      }
    });
    return repeat({Route::Style::traced, tracer, nullptr});
  }

  // Returns the path of the range that it ran in.
  Path run_pass(const Route& route) {
    prepare_run(true);
    const AtScopeEnd mute([&] { engine_.set_detour(*track_, Route{}); });
    engine_.set_detour(*track_, route);
    const RangePointer range = engine_.open_range(name_, {}, thread_.id, track_);
    if (!range) give_up({Status::unavailable, "its session ended while it ran"});
    try {
      call_work();
    } catch (...) {
      engine_.close_range(*range, true);
      throw;
    }
    engine_.close_range(*range);
    if (route.style == Route::Style::traced) route.collector->flush();
    return range->subject->path;
  }

  void run_unmeasured() {
    const AtScopeEnd unmute([&] { engine_.set_muted(thread_.id, false); });
    engine_.set_muted(thread_.id, true);
    if (options_.setup) call(options_.setup);
    call_work();
  }

  void call_work() {
    ++runs_;
    call(work_);
  }

  void call(const std::function<void()>& callback) {
    const ScopedFlag heard(thread_.busy, false);
    in_user_code_ = true;  // stays set if it throws
    callback();
    in_user_code_ = false;
  }

  [[nodiscard]] Record::Data unmeasured(const Verdict& verdict) const {
    BoundRange range;
    range.subject = engine_.subject_for(name_, options_.labels, thread_.id);
    range.context = track_;
    Record::Data record = range.start_record();
    record.replay = Replay::measure;
    verdict.apply(record);
    return record;
  }

  Engine& engine_;
  ThreadState& thread_ = this_thread();
  const std::string name_;
  const std::function<void()>& work_;
  MeasureOptions::Data options_;

  Track* track_ = nullptr;
  std::optional<nvidia::Checkpoint> checkpoint_;
  std::optional<Verdict> obstacle_;
  int runs_ = 0;
  int runs_undone_ = 0;
  bool in_user_code_ = false;
};

}  // namespace

Record measure(Engine& engine, std::string_view name, const std::function<void()>& work,
               const MeasureOptions::Data& options) {
  if (this_thread().measuring)
    throw Error("Session::measure cannot be called inside another measurement; use a Range there");
  const ScopedFlag measuring(this_thread().measuring, true);
  return Measurer(engine, name, work, options).run();
}

}  // namespace kprof::collect
