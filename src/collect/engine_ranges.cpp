#include "collect/engine.hpp"

namespace kprof::collect {
namespace {

using State = OpenRange::State;

constexpr const char* window_name = "profiler";

Verdict around_a_measurement() {
  return {Status::unavailable, "it was open around Session::measure, which runs its work many times"};
}

void record_without_values(const BoundRange& range, const Verdict& verdict) {
  Record::Data record = range.start_record();
  verdict.apply(record);
  range.sink->add(std::move(record));
}

}  // namespace

void Engine::owe_record(OpenRange& range, State state) {
  range.state = state;
  if (state == State::waiting) ++waiting_;
  range.bound = std::make_shared<BoundRange>();
  range.bound->subject = range.subject;
  range.bound->sink = recorder_;
  range.bound->thread = range.thread;
}

RangePointer Engine::open_range(std::string_view name, Labels labels, ThreadId thread, Track* measured_on) {
  if (settings_.preloaded) recorder_->note_use();
  Track* track = measured_on;
  Verdict refusal;
  try {
    if (track == nullptr) track = current_track();
  } catch (const std::exception& error) {
    refusal = verdict_of(error, *recorder_);
  }

  std::unique_lock lock(mutex_);
  if (!running_) return nullptr;
  const OpenRange* parent = ranges_.innermost(thread);
  RangePointer range = ranges_.add(name, std::move(labels), thread);
  const Path& path = range->subject->path;
  range->context = track;
  range->admitted = launches_.selector().admits(path);

  // Every run of a measurement must see the same ranges, so there they are matched by name but not counted.
  const bool is_detoured = track != nullptr && track->detour;
  if (measured_on != nullptr) {
    range->choice = {true, true};
  } else if (is_detoured && track->detour->route.style != Route::Style::muted) {
    range->choice = range_selector_.choose(path, {true, true});
  } else if (!is_detoured && muted_.count(thread) == 0 && (settings_.from_start || window_)) {
    range->choice = range_selector_.choose(path, parent != nullptr ? parent->choice : select::RangeChoice{});
  }
  if (!range->choice.selected) return range;

  if (obstacle_) refusal = {Status::unavailable, *obstacle_};
  range->refusal = refusal;
  owe_record(*range, refusal.status != Status::ok ? State::refused
                     : track != nullptr           ? State::opening
                                                  : State::waiting);
  range->bound->measurement = measured_on != nullptr;
  if (range->state != State::opening) return range;

  bind_waiting(thread, *track, false, lock);
  lock.unlock();
  bind(*range, *track);
  return range;
}

[[gnu::noinline]] void Engine::bind_waiting(ThreadId thread, Track& track, bool with_window, Held& lock) {
  if (with_window && window_ && window_->selected && !track.has_window) {
    track.has_window = true;
    window_->saw_work = true;
    const RangePointer window = ranges_.add(window_name, {}, 0);
    window->context = &track;
    window->choice.selected = true;
    owe_record(*window, State::waiting);
  }
  const OpenRange* innermost = ranges_.around(thread, track);
  std::vector<RangePointer> waiting;
  for (const RangePointer& range : ranges_.all()) {
    if (range->state == State::waiting && RangeBook::encloses(*range, innermost, track))
      waiting.push_back(range);
  }
  if (waiting.empty()) return;
  lock.unlock();
  for (const RangePointer& range : waiting) bind(*range, track);
  lock.lock();
}

void Engine::bind(OpenRange& range, Track& track) {
  const std::lock_guard transition(range.transition);
  settled_route(track);
  std::unique_lock lock(mutex_);
  if (range.state != State::waiting && range.state != State::opening) return;
  const Route route = route_of(track);
  const auto bound = range.bound;
  range.context = bound->context = &track;

  Verdict refusal;
  if (obstacle_) refusal = {Status::unavailable, *obstacle_};
  if (track.detour && (range.thread == 0 || range.serial < track.detour->first_serial))
    refusal = around_a_measurement();
  if (refusal.status == Status::ok && route.collector) {
    bound->sink = route.sink;
    lock.unlock();
    try {
      route.collector->open(bound);
    } catch (const std::exception& error) {
      refusal = verdict_of(error, *recorder_);
    }
    lock.lock();
  }

  if (range.state == State::waiting) --waiting_;
  range.state = refusal.status != Status::ok ? State::refused
                : route.collector            ? State::measured
                                             : State::label;
  range.refusal = std::move(refusal);
  if (range.state == State::measured) range.collector = route.collector;
}

void Engine::surrender(OpenRange& range, const Track& track) {
  const std::lock_guard transition(range.transition);
  std::unique_lock lock(mutex_);
  if (range.state != State::measured || range.context != &track) return;
  const auto collector = std::move(range.collector);
  const auto given_up = range.bound;
  given_up->discarded = true;
  owe_record(range, State::refused);
  range.bound->context = given_up->context;
  range.bound->launches = given_up->launches;
  range.refusal = around_a_measurement();
  lock.unlock();
  collector->close(given_up);
}

void Engine::settle(OpenRange& range, const std::string& cut_short, bool discard) {
  const std::lock_guard transition(range.transition);
  std::unique_lock lock(mutex_);
  const State state = std::exchange(range.state, State::label);
  const auto bound = std::move(range.bound);
  const auto collector = std::move(range.collector);
  if (state == State::waiting) --waiting_;
  if (range.thread == 0) ranges_.remove(range);
  lock.unlock();
  if (state == State::label) return;

  bound->cut_short = cut_short;
  bound->discarded = discard;
  try {
    if (state == State::measured) return collector->close(bound);
    if (discard) return;
    record_without_values(*bound, state == State::refused
                                      ? range.refusal
                                      : Verdict{Status::empty, "no GPU work was launched in it"});
  } catch (const std::exception& error) {
    recorder_->diagnose(error);
  }
}

void Engine::settle_all(const std::vector<RangePointer>& ranges, const std::string& cut_short) {
  for (auto at = ranges.rbegin(); at != ranges.rend(); ++at) settle(**at, cut_short);
}

void Engine::close_range(OpenRange& range, bool discard) {
  std::unique_lock lock(mutex_);
  ranges_.remove(range);
  lock.unlock();
  settle(range, "", discard);
}

std::shared_ptr<const report::Subject> Engine::subject_for(std::string_view name, Labels labels,
                                                           ThreadId thread) const {
  const std::lock_guard lock(mutex_);
  return ranges_.subject_for(name, std::move(labels), thread);
}

void Engine::open_window() {
  recorder_->note_use();
  const std::lock_guard lock(mutex_);
  if (!running_ || window_) return;
  ++windows_;
  // It binds to each context at that context's first launch: the program may pick its GPU after the start.
  window_ = {range_selector_.choose({window_name}, {}).selected, false};
  for (Track* track : live_tracks_) track->has_window = false;
}

void Engine::close_window() {
  std::unique_lock lock(mutex_);
  if (!running_ || !window_) return;
  const Window window = *std::exchange(window_, std::nullopt);
  std::vector<RangePointer> windows;
  std::vector<RangePointer> outlasting;
  for (const RangePointer& range : ranges_.all()) {
    const bool in_measurement = range->context != nullptr && static_cast<Track*>(range->context)->detour;
    if (range->thread == 0) windows.push_back(range);
    if (range->thread != 0 && !settings_.from_start && !in_measurement) outlasting.push_back(range);
  }
  lock.unlock();
  settle_all(outlasting, "the profiler window closed while it was open");
  settle_all(windows, "");
  if (window.selected && !window.saw_work) record_idle_window();
}

void Engine::record_idle_window() {
  BoundRange window;
  window.subject = subject_for(window_name, {}, 0);
  window.sink = recorder_;
  record_without_values(window,
                        {Status::empty, "nothing was launched between the profiler's start and its stop"});
}

}  // namespace kprof::collect
