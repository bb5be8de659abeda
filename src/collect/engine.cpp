#include "collect/engine.hpp"

#include "collect/kernel_collector.hpp"
#include "collect/range_collector.hpp"
#include "collect/this_run.hpp"
#include "collect/trace_collector.hpp"
#include "kprof/version.h"
#include "nvidia/libraries.hpp"
#include "nvidia/lifetime.hpp"
#include "select/filter_data.hpp"
#include "text/strings.hpp"

namespace kprof::collect {

Engine::Engine(Settings settings, Captures& captures)
    : settings_(std::move(settings)),
      needs_range_(settings_.mode == Mode::ranges || select::is_set(settings_.ranges)),
      filters_kernels_(select::is_set(settings_.filter)),
      recorder_(std::make_shared<Recorder>(describe_run(settings_.mode, settings_.labels), settings_.output,
                                           settings_.preloaded, settings_.read_each_range)),
      services_{*recorder_, captures},
      launches_(settings_.filter, settings_.mode == Mode::kernels),
      range_selector_(settings_.ranges),
      admits_no_path_(launches_.selector().admits(*no_path_)) {
  for (const Diagnostic& remark : settings_.remarks) recorder_->diagnose(remark);
}

void Engine::start(const std::optional<Diagnostic>& trouble) {
  launches_.forget_handles();
  std::shared_ptr<CounterCollector> counters;
  if (trouble) {
    recorder_->note_use();  // no process can do better, and the report says why
    recorder_->diagnose(*trouble);
  } else {
    recorder_->set_producer({KPROF_VERSION, nvidia::cupti_version(), nvidia::driver_version()});
  }
  if (!trouble && settings_.mode == Mode::ranges) {
    counters = std::make_shared<RangeCollector>(
        services_, RangeOptions{settings_.metrics, settings_.replay, settings_.replay_folder});
  } else if (!trouble && settings_.mode == Mode::kernels) {
    counters = std::make_shared<KernelCollector>(services_, settings_.metrics,
                                                 settings_.filter.data().graphs.value_or(false));
  }

  std::unique_lock lock(mutex_);
  running_ = true;
  obstacle_ = trouble ? std::optional(trouble->message) : std::nullopt;
  unproven_ = counters;
  counts_ = counters != nullptr;
  route_ = {};
  if (counters)
    route_ = {settings_.mode == Mode::ranges ? Route::Style::ranges : Route::Style::kernels, counters,
              recorder_};
  lock.unlock();
  if (!trouble && !counters) trace_instead("", settings_.sample_interval);
}

void Engine::trace_instead(const std::string& shortfall, std::int64_t sample_interval) {
  Route traced;
  std::optional<std::string> obstacle;
  try {
    traced = {Route::Style::traced,
              make_trace_collector(*recorder_, services_.captures, {sample_interval, true, shortfall}),
              recorder_};
  } catch (const nvidia::Trouble& trouble) {
    obstacle = recorder_->diagnose(trouble);
  }
  const std::lock_guard lock(mutex_);
  route_ = std::move(traced);
  counts_ = false;
  obstacle_ = std::move(obstacle);
}

void Engine::fall_back_to_times(const std::string& cause) {
  recorder_->diagnose({"no_counters",
                       "this run has no hardware counters, only kernel times, launch statistics and "
                       "theoretical occupancy",
                       "Mend the cause above to get the rest; `kprof doctor` checks it."});
  trace_instead("it has times but no counters: " + cause, 0);
}

void Engine::cupti_failed() {
  recorder_->diagnose(*nvidia::fatal_error());
  std::unique_lock lock(mutex_);
  obstacle_ = nvidia::fatal_error()->message;
  const auto collector = route_.collector;
  lock.unlock();
  if (collector) collector->interrupt();
}

Route Engine::settled_route(Track& track) {
  std::unique_lock lock(mutex_);
  if (!unproven_ && !(counts_ && services_.health.has_failed())) return route_;
  lock.unlock();
  const std::lock_guard probing(probing_);
  lock.lock();
  const bool is_measuring = std::any_of(live_tracks_.begin(), live_tracks_.end(),
                                        [](const Track* each) { return each->detour.has_value(); });
  if (running_ && counts_ && services_.health.has_failed() && !is_measuring) {
    const auto collector = route_.collector;
    const std::vector<Track*> tracks = live_tracks_;
    unproven_ = nullptr;
    lock.unlock();
    recorder_->diagnose(services_.health.cause());
    for (Track* each : tracks) collector->release(*each);
    collector->finish();
    fall_back_to_times(services_.health.cause().message);
    lock.lock();
  }
  const auto counters = unproven_;
  if (!counters) return route_;
  lock.unlock();

  bool is_settled = true;
  try {
    counters->probe(track);
  } catch (const CaptureOpen&) {
    is_settled = false;
  } catch (const nvidia::Trouble& trouble) {
    const std::string cause = recorder_->diagnose(trouble);
    is_settled = trouble.diagnostic().code != "kernel_fault";  // a reset mends that
    if (is_settled && nvidia::fatal_error() == nullptr) fall_back_to_times(cause);
  } catch (const Error& mistake) {
    recorder_->diagnose(mistake);
  }
  lock.lock();
  if (is_settled) unproven_ = nullptr;
  return route_;
}

void Engine::check_options() {
  try {
    if (obstacle()) return;
    if (settings_.require_counters) nvidia::initialise_driver();
    Track* track = current_track();
    std::unique_lock lock(mutex_);
    const auto counters = unproven_;
    lock.unlock();
    if (track == nullptr || !counters) return;
    if (settings_.require_counters) settled_route(*track);
    if (!settings_.require_counters) counters->check(*track);
  } catch (const nvidia::Trouble& trouble) {
    recorder_->diagnose(trouble);
  }
}

void Engine::throw_if_unmet() const {
  if (const auto mistake = recorder_->first_of({"bad_options"})) throw Error(mistake->message);
  if (!settings_.require_counters) return;
  const auto trouble =
      recorder_->first_of({"no_driver", "no_gpu", "old_driver", "no_cupti", "old_cupti", "old_jetpack",
                           "cupti_taken", "permission_denied", "counters_busy", "unsupported_gpu",
                           "out_of_memory", "call_failed", "forked", "cupti_failed"});
  if (trouble) throw nvidia::Trouble(*trouble);
  if (services_.health.has_failed()) throw nvidia::Trouble(services_.health.cause());
}

std::optional<std::string> Engine::obstacle() const {
  const std::lock_guard lock(mutex_);
  return running_ || obstacle_ ? obstacle_ : "the session has stopped";
}

void Engine::suspend(const std::string& reason) {
  std::unique_lock lock(mutex_);
  if (!std::exchange(running_, false)) return;
  const std::vector<RangePointer> open = ranges_.all();
  const bool idle_window = window_ && window_->selected && !window_->saw_work;
  lock.unlock();
  settle_all(open, reason);
  if (idle_window) record_idle_window();

  const std::lock_guard probing(probing_);
  lock.lock();
  for (const RangePointer& range : open) ranges_.remove(*range);
  window_.reset();
  unproven_ = nullptr;
  const std::vector<Track*> tracks = live_tracks_;
  const auto collector = route_.collector;
  lock.unlock();
  for (Track* track : tracks) retire(*track, reason);
  try {
    if (collector) collector->finish();
  } catch (const std::exception& error) {
    recorder_->diagnose(error);
  }
  lock.lock();
  route_ = {};
  dead_handles_.clear();
  retained_ = nullptr;  // it may be reset unheard before the session resumes
}

std::optional<std::string> Engine::conclude(bool explain_silence) {
  services_.watchdog.stop();
  if (recorder_->awaits_use()) return std::nullopt;
  for (const Diagnostic& remark : remarks(explain_silence)) recorder_->diagnose(remark);
  concluded_ = true;
  return recorder_->commit();
}

Report Engine::report(bool forget_records) {
  std::unique_lock lock(mutex_);
  const auto collector = route_.collector;
  lock.unlock();
  std::vector<Record::Data> unfinished;
  try {
    if (collector) collector->flush();
    if (collector && !forget_records) unfinished = collector->unfinished();
  } catch (const std::exception& error) {
    recorder_->diagnose(error);
  }
  const auto passing = concluded_ ? std::vector<Diagnostic>() : remarks(unfinished.empty());
  return recorder_->snapshot(forget_records, std::move(unfinished), passing);
}

std::vector<Diagnostic> Engine::remarks(bool explain_silence) {
  std::vector<Diagnostic> all;
  if (auto copies = second_copy()) all.push_back(std::move(*copies));
  if (services_.health.has_failed()) recorder_->diagnose(services_.health.cause());
  const std::lock_guard lock(mutex_);
  if (obstacle_) return all;
  const std::size_t before = all.size();
  for (Diagnostic& remark : range_selector_.diagnostics()) all.push_back(std::move(remark));
  for (Diagnostic& remark : launches_.selector().diagnostics()) all.push_back(std::move(remark));
  if (explain_silence && all.size() == before && recorder_->record_count() == 0) all.push_back(silence());
  return all;
}

Diagnostic Engine::silence() const {
  const std::string seen =
      "nothing was measured: the session saw " + text::counted(launches_.launches(), "launch", "launches");
  if (!settings_.from_start && windows_ == 0) {
    return {"nothing_measured", seen + ", but from_start is off and no profiler window opened",
            "Call cudaProfilerStart, or leave from_start (KPROF_FROM_START) on."};
  }
  if (launches_.launches() == 0) {
    return {"nothing_measured", seen,
            "Start the session before the work. A child process needs a session of its own."};
  }
  return {"nothing_measured", seen + ", but no selected range has ended",
          "Put a kprof::Range, or cudaProfilerStart and cudaProfilerStop, around the work; or choose "
          "Mode::kernels "
          "(KPROF_MODE=kernels) to profile every launch."};
}

}  // namespace kprof::collect
