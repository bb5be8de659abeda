#include <algorithm>

#include "collect/engine.hpp"
#include "nvidia/lifetime.hpp"
#include "nvidia/platform.hpp"

namespace kprof::collect {

Track* Engine::track_for(nvidia::ContextHandle handle) {
  std::unique_lock lock(mutex_);
  if (Track* known = find_track(handle)) return known;
  if (handle == nullptr || dead_handles_.count(handle) != 0) return nullptr;
  lock.unlock();

  const auto index = nvidia::device_of(handle);
  if (!index) return nullptr;
  const Device device = nvidia::describe_device(*index);
  recorder_->note_use();
  recorder_->add_device(device);
  nvidia::renew_exit_handler(nvidia::FirstUse::context);

  lock.lock();
  if (!running_) return nullptr;
  if (Track* known = find_track(handle)) return known;
  Track& track = tracks_.emplace_back(mutex_);
  track.handle = handle;
  track.device = device;
  live_tracks_.push_back(&track);
  return &track;
}

Track* Engine::current_track() {
  if (obstacle()) return nullptr;
  const nvidia::ContextHandle current = nvidia::current_context();
  std::unique_lock lock(mutex_);
  if (Track* known = find_track(current)) return known;
  const bool may_live = current != nullptr && dead_handles_.count(current) == 0;
  nvidia::ContextHandle primary = retained_;
  lock.unlock();
  if (may_live && nvidia::is_alive(current)) return track_for(current);
  if (!settings_.device) return nullptr;

  if (primary == nullptr) {
    nvidia::initialise_driver();
    if (const int count = nvidia::device_count(); *settings_.device >= count) {
      throw Error("there is no device " + std::to_string(*settings_.device) + ": CUDA sees " +
                  std::to_string(count) + ", numbered from 0");
    }
    primary = nvidia::retain_primary_context(*settings_.device);
    lock.lock();
    retained_ = primary;
    lock.unlock();
  }
  return track_for(primary);
}

void Engine::context_begins(nvidia::ContextHandle handle) {
  const std::lock_guard lock(mutex_);
  dead_handles_.erase(handle);
}

void Engine::context_may_end() {
  const nvidia::ContextHandle current = nvidia::current_context();
  std::unique_lock lock(mutex_);
  if (find_track(current) == nullptr) return;
  const Route route = route_;
  lock.unlock();
  // First, since the wait below throws after a kernel's fault.
  if (route.style == Route::Style::traced) route.collector->flush();
  if (const Captures::Pass pass(services_.captures); pass) nvidia::synchronise();
}

void Engine::context_ends(nvidia::ContextHandle handle) {
  std::unique_lock lock(mutex_);
  dead_handles_.insert(handle);
  Track* track = find_track(handle);
  lock.unlock();
  if (track == nullptr) return;
  track->dying = true;
  retire(*track, "its context was destroyed or reset while it was open");
}

void Engine::retire(Track& track, const std::string& reason) {
  std::unique_lock lock(mutex_);
  if (find_track(track.handle) != &track) return;
  std::vector<RangePointer> open;
  std::copy_if(ranges_.all().begin(), ranges_.all().end(), std::back_inserter(open),
               [&](const RangePointer& range) { return range->context == &track; });
  const auto collector = route_.collector;
  const auto detoured = track.detour ? track.detour->route.collector : nullptr;
  lock.unlock();

  settle_all(open, reason);
  track.ended = true;
  try {
    if (detoured && detoured != collector) detoured->release(track);
    if (collector) collector->release(track);
    if (const Captures::Pass pass(services_.captures); pass && !track.dying && track.flusher.prepared()) {
      const nvidia::ScopedContext current(track.handle);
      track.flusher.release();
    }
  } catch (const std::exception& error) {
    recorder_->diagnose(error);
  }
  // Only now: until the collector has let go, launches must find the track and keep to its gate.
  lock.lock();
  live_tracks_.erase(std::remove(live_tracks_.begin(), live_tracks_.end(), &track), live_tracks_.end());
}

void Engine::set_detour(Track& track, std::optional<Route> route) {
  std::unique_lock lock(mutex_);
  if (!route || track.detour) {
    if (route) *track.detour = {std::move(*route), track.detour->first_serial, {}};
    if (!route) track.detour.reset();
    return;
  }
  track.detour = {std::move(*route), ranges_.opened(), {}};
  const std::vector<RangePointer> open = ranges_.all();
  lock.unlock();
  for (auto at = open.rbegin(); at != open.rend(); ++at) surrender(**at, track);
}

void Engine::set_muted(ThreadId thread, bool muted) {
  const std::lock_guard lock(mutex_);
  if (muted) muted_.insert(thread);
  if (!muted) muted_.erase(thread);
}

}  // namespace kprof::collect
