#include "collect/measure/measurer.hpp"

#include <algorithm>

#include "base/mutex.hpp"
#include "base/scope_exit.hpp"
#include "collect/measure/repeats.hpp"
#include "collect/measure/stage.hpp"

namespace kprof::collect {
namespace {

// Holds one repeat's records. A record that comes after the repeat is another thread's, and goes straight to
// the report.
class RepeatSink : public Sink {
 public:
  explicit RepeatSink(Recorder& recorder) : recorder_(recorder) {}

  void add(Record::Data record) override {
    const base::Lock lock(mutex_);
    if (taken_) return recorder_.add(std::move(record));
    records_.push_back(std::move(record));
  }

  // Nothing until the record of the range with this path has come.
  std::optional<Repeat> take(const Path& path) {
    const base::Lock lock(mutex_);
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
  base::Mutex mutex_{base::Rank::repeat_sink};
  Repeat records_ KPROF_GUARDED_BY(mutex_);
  bool taken_ KPROF_GUARDED_BY(mutex_) = false;
};

// For runs whose ranges are owed no records, because other runs have given them theirs.
class NoSink : public Sink {
 public:
  void add(Record::Data /*record*/) override {}
};

class Measurer {
 public:
  Measurer(Engine& engine, Thread& thread, std::string_view name, const std::function<void()>& work,
           MeasureOptions::Data options)
      : engine_(engine), thread_(thread), name_(name), work_(work), options_(std::move(options)) {}

  Record run() {
    Repeat records;
    try {
      records = measure_on(find_context());
    } catch (const Error& error) {
      if (in_user_code_) throw;
      records = {unmeasured(obstacle_ ? *obstacle_ : outcome_of(error, engine_.recorder()))};
      if (runs_ == runs_undone_) run_unmeasured();  // the work must take effect
    }
    for (std::size_t i = 0; i + 1 < records.size(); ++i) engine_.recorder().add(std::move(records[i]));
    return engine_.recorder().keep(std::move(records.back()));
  }

 private:
  [[noreturn]] void give_up(Outcome outcome) {
    obstacle_ = std::move(outcome);
    throw Error(obstacle_->reason);
  }

  // kprof never guesses a GPU. Without a context, a first run shows which one the work uses.
  ContextState& find_context() {
    give_up_at_obstacle();
    if (ContextState* context = engine_.contexts().current()) return *context;
    run_unmeasured();
    if (options_.restore_memory) {
      give_up({Status::unavailable,
               "restore_memory needs a current context before the first run; call cudaSetDevice"});
    }
    give_up_at_obstacle();
    if (ContextState* context = engine_.contexts().current()) return *context;
    give_up({Status::empty, "no context was current on its thread, before or after its work"});
  }

  void give_up_at_obstacle() {
    if (const auto obstacle = engine_.collectors().obstacle()) give_up({Status::unavailable, *obstacle});
    if (!engine_.scopes().is_running()) give_up({Status::unavailable, "the session has stopped"});
  }

  Repeat measure_on(ContextState& context) {
    const base::Lock one_at_a_time(context.measuring);
    context_ = &context;
    const Route route = engine_.collectors().proven(context);
    if (!route.collector)
      give_up({Status::unavailable, engine_.collectors().obstacle().value_or("the session has stopped")});
    const CollectorTraits& traits = route.collector->traits();
    if (traits.replays_kernels) options_.cache = Cache::uncontrolled;
    if (traits.finds_lines && engine_.settings().instruction_counts) options_.instruction_counts = true;
    const bool wants_lines = traits.finds_lines || options_.source || options_.instruction_counts;
    // It comes before the warm-up, which may load the kernels' modules.
    const auto lines = wants_lines ? engine_.collectors().make_line_collector() : nullptr;

    first_range_id_ = Scopes::next_range_id();
    const base::ScopeExit back_on_route([&] { context.set_measurement(std::nullopt); });
    set_measurement({}, false);
    engine_.scopes().make_way_for_measurement(context, thread_.id);
    // Enabling the profiler allocates device memory, which a checkpoint does not survive.
    const auto prepare = [&] { route.collector->prepare_measurement(context, !options_.restore_memory); };
    prepare();

    std::vector<Repeat> counted;
    std::vector<Repeat> timed;
    Stage stage(engine_.services(), context, name_, options_);
    stage_ = &stage;
    try {
      stage.set();
      while (runs_ < options_.warmup) {
        prepare_run(false);
        const base::ScopedFlag uncounted(thread_.in_uncounted_run, true);
        call_work();
      }
      if (traits.finds_lines) {
        counted = options_.timed ? repeat_traced() : std::vector<Repeat>{{unmeasured({})}};
      } else {
        counted = repeat(route);
        const bool needs_timer = traits.reads_counters && engine_.collectors().has_timer();
        if (needs_timer && options_.timed && counted.back().back().usable()) timed = repeat_traced();
      }
    } catch (...) {
      prepare();
      throw;
    }

    Repeat records = fold_repeats(std::move(counted), timed, options_,
                                  [&](Record::Data& record) { engine_.recorder().derive(record); });
    if (!traits.replays_kernels) {
      for (Record::Data& record : records) record.replay = Replay::measure;
    }
    if (wants_lines && records.back().usable()) add_lines(records.back(), lines, *route.collector);
    if (runs_ == runs_undone_) run_unmeasured();  // the work must take effect
    return records;
  }

  // Whatever goes wrong here, the record keeps the values that it has.
  void add_lines(Record::Data& record, const std::shared_ptr<LineCollector>& lines, Collector& own) {
    std::string lack;
    try {
      if (!lines)
        give_up({Status::unavailable,
                 "the session was tracing; they need counters, and another mode than timeline"});
      const Arbiter::Turn turn =
          engine_.services().arbiter.take(Facility::measured_lines, thread_.id, std::chrono::seconds(5));
      if (!turn)
        give_up({Status::unavailable, "a range stayed open on another GPU, and sampling must wait for it"});
      own.give_back_counters();
      const base::ScopeExit turn_off([&] { engine_.recorder().attempt([&] { lines->release(*context_); }); });
      run_for_lines(lines);
    } catch (const Error& error) {
      if (in_user_code_) throw;
      lack = obstacle_ ? obstacle_->reason : outcome_of(error, engine_.recorder()).reason;
    }
    if (!lack.empty()) add_shortfall(record, "it lacks source lines: " + lack);
    if (lines && runs_for_lines_ != 0) lines->add_lines_to(record);
  }

  // The stopping rule for samples is the collector's. Counts are exact, so they take one run.
  void run_for_lines(const std::shared_ptr<LineCollector>& lines) {
    const base::ScopedFlag uncounted(thread_.in_uncounted_run, true);
    const auto run = [&](bool is_first) {
      // Enabling allocates device memory, which a checkpoint does not survive. So each run has its own.
      if (options_.restore_memory) {
        if (runs_ != 0 && stage_->restore_memory()) runs_undone_ = runs_;
        stage_->unset();
      }
      if (is_first || options_.restore_memory)
        lines->prepare_measurement(*context_, !options_.restore_memory);
      if (options_.restore_memory) stage_->set();
      run_pass({lines, std::make_shared<NoSink>()});
      ++runs_for_lines_;
    };
    run(true);
    while (lines->wants_another_run()) run(false);
    if (!options_.instruction_counts) return;
    lines->count_instructions();
    run(true);
  }

  void set_measurement(Route route, bool takes_ranges) {
    context_->set_measurement(ActiveMeasurement{std::move(route), thread_.id, first_range_id_, takes_ranges});
  }

  void prepare_run(bool is_measured) {
    if (context_->ended) give_up({Status::unavailable, "its context or its session ended while it ran"});
    if (runs_ != 0 && stage_->restore_memory()) runs_undone_ = runs_;
    if (options_.setup) call(options_.setup);
    if (is_measured) stage_->ready_cache();
  }

  // The stopping rule: a fixed number of samples, or fewer if one is unusable.
  std::vector<Repeat> repeat(const Route& route) {
    std::vector<Repeat> repeats;
    while (static_cast<int>(repeats.size()) < options_.repeats) {
      repeats.push_back(take_sample(route));
      if (!repeats.back().back().usable()) break;
    }
    return repeats;
  }

  // Runs the work until its record comes, which takes one run for each pass.
  Repeat take_sample(Route route) {
    const auto sink = std::make_shared<RepeatSink>(engine_.recorder());
    route.sink = sink;
    for (;;) {
      if (auto records = sink->take(run_pass(route))) return std::move(*records);
      if (route.collector->traits().filters_launches)
        give_up({Status::unavailable, "its run left no record"});
    }
  }

  std::vector<Repeat> repeat_traced() {
    Outcome refusal{Status::unavailable,
                    "a range stayed open on another GPU, and tracing must wait for all counters"};
    std::shared_ptr<Collector> timer;
    const Arbiter::Turn turn =
        engine_.services().arbiter.take(Facility::tracing, thread_.id, std::chrono::seconds(5));
    try {
      if (turn) timer = engine_.collectors().start_timer();
      if (turn && !timer) refusal.reason = "its session ended while it ran";
    } catch (const nvidia::Trouble& trouble) {
      refusal = outcome_of(trouble, engine_.recorder());
    }
    if (!timer) return std::vector<Repeat>(static_cast<std::size_t>(options_.repeats), {unmeasured(refusal)});

    const base::ScopeExit stop_tracing([&] {
      engine_.recorder().attempt([&] { timer->release(*context_); });
      engine_.collectors().finish_timer();
    });
    const base::ScopedFlag uncounted(thread_.in_uncounted_run, true);
    return repeat({timer, nullptr});
  }

  // Returns the path of the range that it ran in. That range is the first to reach the collector, and the
  // last to leave it unless the work itself leaves one open.
  Path run_pass(const Route& route) {
    prepare_run(true);
    const base::ScopeExit mute([&] { set_measurement({}, false); });
    set_measurement(route, false);
    Scopes& scopes = engine_.scopes();
    const RangePointer range = scopes.open(thread_, {name_, nullptr, 0, std::nullopt, context_});
    if (!range) give_up({Status::unavailable, "its session ended while it ran"});
    const auto close = [&](bool discard) {
      set_measurement(route, false);
      scopes.cut_short(*context_, "it outlasted a run of Session::measure on another thread", thread_.id);
      scopes.close(*range, discard);
    };
    set_measurement(route, true);
    try {
      call_work();
    } catch (...) {
      close(true);
      throw;
    }
    close(false);
    if (route.collector->traits().needs_flush) route.collector->flush();
    engine_.services().arbiter.note_progress();
    return range->scope->subject()->path;
  }

  void run_unmeasured() {
    const base::ScopedFlag muted(thread_.muted, true);
    if (options_.setup) call(options_.setup);
    call_work();
  }

  void call_work() {
    ++runs_;
    call(work_);
  }

  void call(const std::function<void()>& callback) {
    const base::ScopedFlag heard(thread_.in_kprof, false);
    in_user_code_ = true;  // stays set if it throws
    callback();
    in_user_code_ = false;
  }

  [[nodiscard]] Record::Data unmeasured(const Outcome& outcome) const {
    BoundRange range;
    range.subject = engine_.scopes().subject_for(thread_, name_, options_.labels);
    range.context = context_;
    Record::Data record = range.start_record();
    record.replay = Replay::measure;
    outcome.apply(record);
    return record;
  }

  Engine& engine_;
  Thread& thread_;
  const std::string name_;
  const std::function<void()>& work_;
  MeasureOptions::Data options_;

  ContextState* context_ = nullptr;
  Stage* stage_ = nullptr;
  std::uint64_t first_range_id_ = 0;
  std::optional<Outcome> obstacle_;
  int runs_ = 0;
  int runs_undone_ = 0;
  int runs_for_lines_ = 0;
  bool in_user_code_ = false;
};

}  // namespace

Record measure(Engine& engine, Thread& thread, std::string_view name, const std::function<void()>& work,
               const MeasureOptions::Data& options) {
  if (thread.in_measure)
    throw Error("Session::measure cannot be called inside another measurement; use a Range there");
  const base::ScopedFlag measuring(thread.in_measure, true);
  return Measurer(engine, thread, name, work, options).run();
}

}  // namespace kprof::collect
