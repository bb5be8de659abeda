#include "collect/engine.hpp"
#include "collect/kernel_tally.hpp"
#include "text/strings.hpp"

// Most launches of a program are filtered out. What they run through is inlined into the listener, and the
// rest is marked `noinline`.
namespace kprof::collect {

void Engine::begin_work(const nvidia::WorkCall& call, ThreadId thread, Flight& flight) {
  const bool is_launch = call.kind == Kind::kernel || call.kind == Kind::graph;
  const bool capturing = services_.captures.any();
  if (capturing && is_launch && services_.captures.swallows(call.stream)) return;

  std::unique_lock lock(mutex_);
  Track* track = find_track(call.context);
  if (running_ && (track == nullptr || track->id != call.context_id))
    track = learn_context(call, track, lock);
  if (track == nullptr) return;
  // While the session stops, work still waits at the gate: CUPTI may be replaying another thread's kernel,
  // and would restore memory over it.
  const bool is_muted = !running_ || (!muted_.empty() && muted_.count(thread) != 0);
  if (is_launch && !is_muted && (waiting_ != 0 || (window_ && !track->has_window)))
    bind_waiting(thread, *track, true, lock);
  // A copy's stream is not read, so during a capture there is no telling whether it runs.
  const bool selected =
      !is_muted && (is_launch || !capturing) && select_work(call, thread, *track, flight, lock);
  if (selected) hand_over(flight, lock);
  if (!selected || !flight.work.alone) track->own_gate.enter();
  flight.track = track;
  flight.correlation = call.correlation;
}

void Engine::end_work(Flight& flight, bool succeeded) {
  Track* track = std::exchange(flight.track, nullptr);
  const bool alone = flight.collector && flight.work.alone;
  if (flight.collector) take_back(flight, succeeded);
  if (!alone) track->own_gate.leave();
}

[[gnu::noinline]] void Engine::hand_over(Flight& flight, Held& lock) {
  lock.unlock();
  try {
    flight.collector->before(flight.work);
  } catch (const std::exception& error) {
    recorder_->diagnose(error);
  }
  lock.lock();
}

[[gnu::noinline]] void Engine::take_back(Flight& flight, bool succeeded) {
  try {
    flight.collector->after(flight.work, succeeded);
  } catch (const std::exception& error) {
    recorder_->diagnose(error);
  }
  flight.collector = nullptr;
  flight.work.sink = nullptr;
  flight.work.ranges.clear();
}

[[gnu::noinline]] Track* Engine::learn_context(const nvidia::WorkCall& call, Track* track, Held& lock) {
  const bool is_stale = track != nullptr && track->id;  // its handle is reused, and its end went unheard
  dead_handles_.erase(call.context);
  lock.unlock();
  if (is_stale) {
    track->dying = true;
    retire(*track, "its context was destroyed while it was open");
  }
  try {
    track = track_for(call.context);
  } catch (const nvidia::Trouble& trouble) {
    // Asked once more, since a launch that is missed here would be missing from its ranges unseen.
    recorder_->diagnose(trouble);
    track = track_for(call.context);
  }
  lock.lock();
  if (track != nullptr) track->id = call.context_id;
  return track;
}

[[gnu::noinline]] void Engine::tell_of_other_context(const OpenRange& range, const Track& track) {
  recorder_->diagnose({"other_context",
                       text::quote(range.subject->name) + " measures a context of GPU " +
                           std::to_string(range.context->device.index) +
                           ", so it misses launches on another, of GPU " + std::to_string(track.device.index),
                       "Open a range for each GPU, after cudaSetDevice."});
}

// Returns whether any range around the work is selected.
bool Engine::count_in_ranges(const OpenRange* innermost, const Track& track, bool is_launch) {
  bool in_selected = false;
  for (const RangePointer& range : ranges_.all()) {
    if (!RangeBook::encloses(*range, innermost, track)) continue;
    in_selected = in_selected || range->choice.selected;
    if (!is_launch || range->state != OpenRange::State::measured) continue;
    if (range->context == &track) {
      ++range->bound->launches;
    } else if (!std::exchange(range->told_of_other_context, true)) {
      tell_of_other_context(*range, track);
    }
  }
  return in_selected;
}

[[gnu::noinline]] std::uint32_t Engine::stream_of(const nvidia::WorkCall& call, Held& lock) {
  if (const auto known = launches_.stream(call)) return *known;
  lock.unlock();
  std::optional<std::uint32_t> id;
  try {
    id = nvidia::stream_id(call.context, call.stream.handle, call.stream.per_thread);
  } catch (const nvidia::Trouble& trouble) {
    recorder_->diagnose(trouble);
  }
  lock.lock();
  if (id) launches_.remember_stream(call, *id);
  return id.value_or(0);
}

bool Engine::select_work(const nvidia::WorkCall& call, ThreadId thread, Track& track, Flight& flight,
                         Held& lock) {
  const bool is_launch = call.kind == Kind::kernel || call.kind == Kind::graph;
  const std::uint64_t id = is_launch ? launches_.next_id() : 0;
  const Route::Style style = route_of(track).style;
  if (style == Route::Style::muted || (!is_launch && style == Route::Style::kernels)) return false;

  const OpenRange* innermost = ranges_.around(thread, track);
  const bool in_selected = count_in_ranges(innermost, track, is_launch);
  const bool is_eligible =
      track.detour || ((settings_.from_start || window_) && (in_selected || !needs_range_));
  const LaunchBook::KnownKernel* kernel = call.kind == Kind::kernel ? &launches_.kernel(call) : nullptr;
  select::LaunchSelector& selector = launches_.selector();
  const bool is_filtered = style != Route::Style::ranges;
  if (is_filtered && is_eligible && kernel != nullptr && selector.rules_out(*kernel->state)) return false;

  Work& work = flight.work;
  work.path_hash = innermost != nullptr ? innermost->path_hash : 0;
  work.kernel_hash = kernel != nullptr ? kernel->hash : 0;
  work.occurrence = 0;
  work.stream = 0;
  if (is_filtered && is_launch) {
    Occurrences& occurrences = track.detour ? track.detour->occurrences : occurrences_;
    work.occurrence =
        ++occurrences[hash_shape(text::mix_hash(work.kernel_hash, work.path_hash), call.grid, call.block)];
  }
  if (is_filtered && (!is_eligible || (!is_launch && filters_kernels_))) return false;

  if (is_filtered && is_launch) {
    if (reads_stream_) {
      work.stream = stream_of(call, lock);
      innermost = ranges_.around(thread, track);  // the lock was let go
    }
    if (!passes_filter(call, kernel, innermost, id, track, work.stream)) return false;
  }
  work.id = id;
  return route_work(call, kernel, innermost, track, flight, lock);
}

bool Engine::passes_filter(const nvidia::WorkCall& call, const LaunchBook::KnownKernel* kernel,
                           const OpenRange* innermost, std::uint64_t id, const Track& track,
                           std::uint32_t stream) {
  const Launch launch{kernel != nullptr ? *kernel->names : no_kernel_,
                      innermost != nullptr ? innermost->subject->path : *no_path_,
                      id,
                      track.device.index,
                      stream,
                      call.grid,
                      call.block,
                      call.dynamic_shared_memory};
  const bool admitted = innermost != nullptr ? innermost->admitted : admits_no_path_;
  if (kernel != nullptr) return launches_.selector().select(*kernel->state, launch, admitted);
  // A trace holds a graph's kernels one by one, so there a graph is only left out for a filter's sake.
  if (route_of(track).style == Route::Style::traced && !filters_kernels_) return true;
  return launches_.selector().select_graph(launch, admitted);
}

[[gnu::noinline]] bool Engine::route_work(const nvidia::WorkCall& call, const LaunchBook::KnownKernel* kernel,
                                          const OpenRange* innermost, Track& track, Flight& flight,
                                          Held& lock) {
  Work& work = flight.work;
  work.call = call;
  work.call.symbol = nullptr;
  work.context = &track;
  work.kernel = kernel != nullptr ? kernel->names : nullptr;
  work.path = innermost != nullptr
                  ? std::shared_ptr<const Path>(innermost->subject, &innermost->subject->path)
                  : no_path_;
  work.alone = false;
  work.ranges.clear();
  const Route::Style style = route_of(track).style;
  for (const RangePointer& range : ranges_.all()) {
    const bool counts = range->state == OpenRange::State::measured && range->context == &track &&
                        range->collector == route_of(track).collector && style != Route::Style::ranges;
    if (counts && RangeBook::encloses(*range, innermost, track)) work.ranges.push_back(range->bound);
  }
  if (style == Route::Style::kernels) {
    work.stream = stream_of(work.call, lock);
    if (unproven_ || services_.health.has_failed()) {
      lock.unlock();
      settled_route(track);
      lock.lock();
    }
  }
  flight.collector = route_of(track).collector;
  work.sink = route_of(track).sink;
  return flight.collector != nullptr;
}

}  // namespace kprof::collect
