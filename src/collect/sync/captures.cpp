#include "collect/sync/captures.hpp"

#include <algorithm>

namespace kprof::collect {
namespace {

template <class Item>
bool has_item(const std::vector<Item>& items, Item item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

}  // namespace

Captures::Permit::Permit(Captures& captures) {
  const base::Lock lock(captures.mutex_);
  if (!captures.open_.empty()) return;
  ++captures.permits_;
  captures_ = &captures;
}

Captures::Permit::~Permit() {
  if (captures_ == nullptr) return;
  const base::Lock lock(captures_->mutex_);
  if (--captures_->permits_ == 0) captures_->permits_returned_.notify_all();
}

Captures::Capture* Captures::holding(nvidia::Stream stream) {
  for (Capture& capture : open_) {
    if (has_item(capture.streams, stream.key())) return &capture;
  }
  return nullptr;
}

bool Captures::began_on_this_thread() {
  if (!any()) return false;
  const base::Lock lock(mutex_);
  return std::any_of(open_.begin(), open_.end(),
                     [](const Capture& capture) { return capture.thread == std::this_thread::get_id(); });
}

bool Captures::note_launch(nvidia::Stream stream) {
  const base::Lock lock(mutex_);
  Capture* capture = holding(stream);
  if (capture != nullptr) capture->may_have_kernels = true;
  return capture != nullptr;
}

void Captures::begin(nvidia::ContextHandle context, nvidia::Stream stream) {
  const base::Lock lock(mutex_);
  open_.push_back({context, {stream.key()}, {}, false});
  any_ = true;
  while (permits_ != 0) permits_returned_.wait(mutex_);
}

void Captures::end(nvidia::Stream stream, void* graph) {
  const base::Lock lock(mutex_);
  // The search starts at the newest capture.
  // A second begin on a capturing stream fails, and must not end the first.
  const auto found = std::find_if(open_.rbegin(), open_.rend(), [&](const Capture& capture) {
    return capture.streams.front() == stream.key();
  });
  if (found == open_.rend()) return;
  if (graph != nullptr && !found->may_have_kernels) graphs_without_kernels_.insert(graph);
  if (found->may_have_kernels) graphs_without_kernels_.erase(graph);
  open_.erase(std::next(found).base());
  any_ = !open_.empty();
}

void Captures::end_all(nvidia::ContextHandle context) {
  const base::Lock lock(mutex_);
  open_.erase(std::remove_if(open_.begin(), open_.end(),
                             [&](const Capture& c) { return context == nullptr || c.context == context; }),
              open_.end());
  any_ = !open_.empty();
  graphs_without_kernels_.clear();
  executables_without_kernels_.clear();
}

bool Captures::may_have_kernels(void* executable) {
  const base::Lock lock(mutex_);
  return executables_without_kernels_.count(executable) == 0;
}

void Captures::node_added() {
  const base::Lock lock(mutex_);
  graphs_without_kernels_.clear();
  for (Capture& capture : open_) capture.may_have_kernels = true;
}

void Captures::graph_instantiated(void* graph, void* executable) {
  const base::Lock lock(mutex_);
  if (graphs_without_kernels_.count(graph) != 0) executables_without_kernels_.insert(executable);
}

void Captures::graph_destroyed(void* handle) {
  const base::Lock lock(mutex_);
  graphs_without_kernels_.erase(handle);
  executables_without_kernels_.erase(handle);
}

void Captures::event_recorded(void* event, nvidia::Stream stream) {
  const base::Lock lock(mutex_);
  for (Capture& capture : open_) {
    capture.events.erase(std::remove(capture.events.begin(), capture.events.end(), event),
                         capture.events.end());
  }
  if (Capture* capture = holding(stream)) capture->events.push_back(event);
}

void Captures::stream_waits(nvidia::Stream stream, void* event) {
  const base::Lock lock(mutex_);
  if (holding(stream) != nullptr) return;
  for (Capture& capture : open_) {
    if (has_item(capture.events, event)) capture.streams.push_back(stream.key());
  }
}

}  // namespace kprof::collect
