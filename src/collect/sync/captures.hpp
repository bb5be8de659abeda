#pragma once

#include <atomic>
#include <set>
#include <thread>
#include <vector>

#include "base/mutex.hpp"
#include "nvidia/callbacks/subscriber.hpp"

namespace kprof::collect {

/// The process's open stream captures. A synchronising call from any thread would break them.
class Captures {
 public:
  /// Permission to synchronise and to call the profiler. While a permit is held, no capture begins. If a
  /// capture is open, the permit is refused and tests false.
  class Permit {
   public:
    explicit Permit(Captures& captures);
    ~Permit();
    Permit(const Permit&) = delete;
    Permit& operator=(const Permit&) = delete;
    explicit operator bool() const { return captures_ != nullptr; }

   private:
    Captures* captures_ = nullptr;
  };

  [[nodiscard]] bool any() const { return any_.load(std::memory_order_acquire); }
  [[nodiscard]] bool began_on_this_thread();
  /// Returns whether a launch on this stream is captured into a graph instead of being run. If so, it notes
  /// that the graph may have kernels.
  bool note_launch(nvidia::Stream stream);

  /// Waits for the permits that are out.
  void begin(nvidia::ContextHandle context, nvidia::Stream stream);
  /// `graph` is what was captured, or null.
  void end(nvidia::Stream stream, void* graph = nullptr);
  /// Ends the captures of one context, or of all contexts if it is null.
  void end_all(nvidia::ContextHandle context);
  // A stream joins a capture by waiting for one of its events.
  void event_recorded(void* event, nvidia::Stream stream);
  void stream_waits(nvidia::Stream stream, void* event);

  // A callback may not ask the driver about a graph's nodes. So a graph is known to have no kernel only if
  // its whole capture was heard, no launch went into it, and no node was added by hand.
  [[nodiscard]] bool may_have_kernels(void* executable);
  void node_added();
  void graph_instantiated(void* graph, void* executable);
  void graph_destroyed(void* handle);

 private:
  struct Capture {
    nvidia::ContextHandle context;
    std::vector<std::uintptr_t> streams;  // the first began it
    std::vector<void*> events;
    bool may_have_kernels = false;
    std::thread::id thread = std::this_thread::get_id();
  };

  Capture* holding(nvidia::Stream stream) KPROF_REQUIRES(mutex_);

  base::Mutex mutex_;
  base::Condition permits_returned_;
  std::vector<Capture> open_ KPROF_GUARDED_BY(mutex_);
  std::set<void*> graphs_without_kernels_ KPROF_GUARDED_BY(mutex_);
  std::set<void*> executables_without_kernels_ KPROF_GUARDED_BY(mutex_);
  std::atomic<bool> any_{false};
  int permits_ KPROF_GUARDED_BY(mutex_) = 0;
};

}  // namespace kprof::collect
