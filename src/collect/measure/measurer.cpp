#include "collect/measure/measurer.hpp"

#include "collect/measure/sample_taker.hpp"
#include "collect/measure/stopping_rules.hpp"

namespace kprof::collect {
namespace {

// A measurement has up to three phases after its warm-up: counters, times and source lines. Each takes its
// own turn from the arbiter, and has its own stopping rule.
class Measurer {
 public:
  Measurer(Engine& engine, Thread& thread, std::string_view name, const std::function<void()>& work,
           MeasureOptions::Data options)
      : engine_(engine),
        thread_(thread),
        name_(name),
        options_(std::move(options)),
        work_(thread, options_.setup, work) {}

  Record run() {
    Repeat records;
    try {
      records = measure_on(find_context());
    } catch (const Error& error) {
      records = {unmeasured(outcome_after(error))};
    }
    if (!work_.has_taken_effect()) work_.run_unmeasured();
    for (std::size_t i = 0; i + 1 < records.size(); ++i) engine_.recorder().add(std::move(records[i]));
    return engine_.recorder().keep(std::move(records.back()));
  }

 private:
  // Call it in a handler. It rethrows what the program's own code threw.
  Outcome outcome_after(const Error& error) {
    if (work_.has_thrown()) throw;
    const auto* stop = dynamic_cast<const MeasurementStopped*>(&error);
    return stop != nullptr ? Outcome{stop->status, stop->what()} : outcome_of(error, engine_.recorder());
  }

  // kprof never guesses a GPU. Without a context, a first run shows which one the work uses.
  ContextState& find_context() {
    stop_at_obstacle();
    if (ContextState* context = engine_.contexts().current()) return *context;
    work_.run_unmeasured();
    if (options_.restore_memory)
      throw MeasurementStopped(
          "restore_memory needs a current context before the first run; call cudaSetDevice");
    stop_at_obstacle();
    if (ContextState* context = engine_.contexts().current()) return *context;
    throw MeasurementStopped("no context was current on its thread, before or after its work", Status::empty);
  }

  void stop_at_obstacle() {
    if (const auto obstacle = engine_.collectors().obstacle()) throw MeasurementStopped(*obstacle);
    if (!engine_.scopes().is_running()) throw MeasurementStopped("the session has stopped");
  }

  Repeat measure_on(ContextState& context) {
    const base::Lock one_at_a_time(context.measuring);
    context_ = &context;
    const Route route = engine_.collectors().proven(context);
    if (!route.collector)
      throw MeasurementStopped(engine_.collectors().obstacle().value_or("the session has stopped"));
    const CollectorTraits& traits = route.collector->traits();
    if (traits.replays_kernels) options_.cache = Cache::uncontrolled;
    if (traits.finds_lines && engine_.settings().instruction_counts) options_.instruction_counts = true;
    const bool wants_lines = traits.finds_lines || options_.source || options_.instruction_counts;
    // It comes before the warm-up, which may load the kernels' modules.
    const auto lines = wants_lines ? engine_.collectors().make_line_collector() : nullptr;

    SampleTaker taker(engine_, thread_, context, name_, work_, options_);
    engine_.scopes().make_way_for_measurement(context, thread_.id);
    std::vector<Repeat> repeats;
    std::vector<Repeat> timed;
    if (traits.finds_lines) {
      route.collector->prepare_measurement(context, false);
      taker.warm_up();
      repeats = options_.timed ? repeat_traced(taker) : std::vector<Repeat>{{unmeasured({})}};
    } else {
      repeats = warm_up_and_repeat(taker, route);
      const bool needs_timer = traits.reads_counters && engine_.collectors().has_timer();
      if (needs_timer && options_.timed && repeats.back().back().usable()) timed = repeat_traced(taker);
    }

    Repeat records = fold_repeats(std::move(repeats), timed, options_,
                                  [&](Record::Data& record) { engine_.recorder().derive(record); });
    if (!traits.replays_kernels) {
      for (Record::Data& record : records) record.replay = Replay::measure;
    }
    if (wants_lines && records.back().usable()) add_lines(records.back(), taker, lines, *route.collector);
    return records;
  }

  Arbiter::Turn take_turn(Facility facility, int seconds) {
    return engine_.services().arbiter.take(facility, thread_.id, std::chrono::seconds(seconds));
  }

  std::vector<Repeat> repeat(SampleTaker& taker, const Route& route) const {
    std::vector<Repeat> repeats;
    while (wants_another_repeat(repeats, options_.repeats)) repeats.push_back(taker.take_sample(route));
    return repeats;
  }

  // The profiler is enabled from the start to the end of this, so the turn lasts as long.
  std::vector<Repeat> warm_up_and_repeat(SampleTaker& taker, const Route& route) {
    const bool counts = route.collector->traits().reads_counters;
    const Arbiter::Turn turn = counts ? take_turn(Facility::range_profiler, 60) : nullptr;
    if (counts && !turn)
      throw MeasurementStopped(
          "Session::measure on another GPU did not end, and the counters must wait for it");
    // Enabling the profiler allocates device memory, which a checkpoint does not survive.
    const auto prepare = [&] { route.collector->prepare_measurement(*context_, !options_.restore_memory); };
    prepare();
    try {
      taker.warm_up();
      return repeat(taker, route);
    } catch (...) {
      prepare();
      throw;
    }
  }

  std::vector<Repeat> repeat_traced(SampleTaker& taker) {
    Outcome refusal{Status::unavailable,
                    "a range stayed open on another GPU, and tracing must wait for all counters"};
    std::shared_ptr<Collector> timer;
    const Arbiter::Turn turn = take_turn(Facility::tracing, 5);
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
    return repeat(taker, {timer, nullptr});
  }

  // Whatever goes wrong here, the record keeps the values that it has.
  void add_lines(Record::Data& record, SampleTaker& taker, const std::shared_ptr<LineCollector>& lines,
                 Collector& own) {
    const int runs_before = work_.runs();
    try {
      if (!lines) throw MeasurementStopped("they need counters, and a mode other than timeline");
      const Arbiter::Turn turn = take_turn(Facility::measured_lines, 5);
      if (!turn)
        throw MeasurementStopped("a range stayed open on another GPU, and sampling must wait for it");
      taker.between_checkpoints([&] { own.give_back_counters(); });
      taker.use_for_lines(lines);
      const base::ScopeExit turn_off([&] { engine_.recorder().attempt([&] { lines->finish(); }); });
      sample_and_count(taker, lines);
    } catch (const Error& error) {
      add_shortfall(record, "it lacks source lines: " + outcome_after(error).reason);
    }
    if (work_.runs() != runs_before) lines->add_lines_to(record);
  }

  // Counts are exact, so they take one run.
  void sample_and_count(SampleTaker& taker, const std::shared_ptr<LineCollector>& lines) {
    const auto run = [&](bool is_first) {
      if (is_first || options_.restore_memory)
        taker.between_checkpoints([&] { lines->prepare_measurement(*context_, !options_.restore_memory); });
      taker.run_for_lines();
    };
    for (int runs = 0; wants_another_sampled_run(runs, lines->progress()); ++runs) run(runs == 0);
    if (!options_.instruction_counts) return;
    lines->count_instructions();
    run(true);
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
  MeasureOptions::Data options_;
  MeasuredWork work_;
  ContextState* context_ = nullptr;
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
