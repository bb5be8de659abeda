#include "collect/captures.hpp"

#include <algorithm>

namespace kprof::collect {
namespace {

template <class Item>
bool has_item(const std::vector<Item>& items, Item item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

}  // namespace

Captures::Pass::Pass(Captures& captures) {
  const std::lock_guard lock(captures.mutex_);
  if (!captures.open_.empty()) return;
  ++captures.passes_;
  captures_ = &captures;
}

Captures::Pass::~Pass() {
  if (captures_ == nullptr) return;
  const std::lock_guard lock(captures_->mutex_);
  if (--captures_->passes_ == 0) captures_->passes_returned_.notify_all();
}

Captures::Capture* Captures::holding(nvidia::Stream stream) {
  for (Capture& capture : open_) {
    if (has_item(capture.streams, stream.key())) return &capture;
  }
  return nullptr;
}

[[gnu::noinline]] bool Captures::swallows(nvidia::Stream stream) {
  const std::lock_guard lock(mutex_);
  return holding(stream) != nullptr;
}

void Captures::begin(nvidia::ContextHandle context, nvidia::Stream stream) {
  std::unique_lock lock(mutex_);
  open_.push_back({context, {stream.key()}, {}});
  any_ = true;
  passes_returned_.wait(lock, [&] { return passes_ == 0; });
}

void Captures::end(nvidia::Stream stream) {
  const std::lock_guard lock(mutex_);
  // The newest, because a second begin on a capturing stream fails and must leave the first in place.
  const auto found = std::find_if(open_.rbegin(), open_.rend(), [&](const Capture& capture) {
    return capture.streams.front() == stream.key();
  });
  if (found != open_.rend()) open_.erase(std::next(found).base());
  any_ = !open_.empty();
}

void Captures::end_all(nvidia::ContextHandle context) {
  const std::lock_guard lock(mutex_);
  open_.erase(std::remove_if(open_.begin(), open_.end(),
                             [&](const Capture& c) { return context == nullptr || c.context == context; }),
              open_.end());
  any_ = !open_.empty();
}

void Captures::event_recorded(void* event, nvidia::Stream stream) {
  const std::lock_guard lock(mutex_);
  for (Capture& capture : open_) {
    capture.events.erase(std::remove(capture.events.begin(), capture.events.end(), event),
                         capture.events.end());
  }
  if (Capture* capture = holding(stream)) capture->events.push_back(event);
}

void Captures::stream_waits(nvidia::Stream stream, void* event) {
  const std::lock_guard lock(mutex_);
  if (holding(stream) != nullptr) return;
  for (Capture& capture : open_) {
    if (has_item(capture.events, event)) capture.streams.push_back(stream.key());
  }
}

}  // namespace kprof::collect
