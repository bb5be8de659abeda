#pragma once

#include <cstdint>

#include "kprof/enums.hpp"
#include "nvidia/driver.hpp"

struct CUpti_Subscriber_st;

namespace kprof::nvidia {

struct Stream {
  void* handle = nullptr;
  bool per_thread =
      false;  ///< The calling thread's default stream, whose handle is the same in every thread.

  /// Differs for any two streams of a context that exist at once.
  [[nodiscard]] std::uintptr_t key() const;
};

/// A driver call that puts work on the GPU. `symbol` dies with the callback.
struct WorkCall {
  Kind kind = Kind::kernel;
  ContextHandle context = nullptr;
  std::uint32_t context_id = 0;   ///< Never reused, unlike the handle.
  std::uint32_t correlation = 0;  ///< Also in the activity records of the work.
  Stream stream;                  ///< Not for copies and memsets.
  void* graph = nullptr;          ///< The CUgraphExec of a graph launch.
  // For kernels:
  void* function = nullptr;
  const char* symbol = nullptr;
  Dim3 grid;
  Dim3 block;
  Dim3 cluster{0, 0, 0};
  std::uint32_t dynamic_shared_memory = 0;
  /// False for cuLaunchGrid and its kin, whose block is set by another call, and for multi-device launches.
  bool shape_known = true;
  bool multi_device = false;

  /// Of a kernel or a graph, not a copy or a memset.
  [[nodiscard]] bool is_launch() const { return kind == Kind::kernel || kind == Kind::graph; }
};

/// Hears what the program does, on the thread that does it. It must not throw.
class Listener {
 public:
  /// The program calls cuInit. `has_succeeded` is false at the call's entry.
  virtual void driver_starts(bool has_succeeded) noexcept = 0;

  virtual void work_begins(const WorkCall& call) noexcept = 0;
  virtual void work_ends(std::uint32_t correlation, bool succeeded) noexcept = 0;

  virtual void capture_begins(ContextHandle context, Stream stream) noexcept = 0;
  /// `graph` is what was captured. It is null if the capture failed, or failed to begin.
  virtual void capture_ends(Stream stream, void* graph) noexcept = 0;
  /// The program has added a node that may run a kernel to one of its graphs.
  virtual void graph_may_gain_kernel() noexcept = 0;
  virtual void graph_instantiated(void* graph, void* executable) noexcept = 0;
  /// A graph or an executable graph.
  virtual void graph_destroyed(void* handle) noexcept = 0;
  virtual void event_recorded(void* event, Stream stream) noexcept = 0;
  virtual void stream_waits(Stream stream, void* event) noexcept = 0;
  /// The program has waited for a context, a stream or an event. See FurtherListeners::hears_waits.
  virtual void wait_ends() noexcept = 0;

  /// cudaProfilerStart or cuProfilerStart. One call by the program may be heard twice.
  virtual void window_opens() noexcept = 0;
  virtual void window_closes() noexcept = 0;

  /// A call that destroys or resets a context has begun. This is the last moment to synchronise.
  virtual void context_may_end() noexcept = 0;
  virtual void context_begins(ContextHandle context) noexcept = 0;
  virtual void context_ends(ContextHandle context) noexcept = 0;
  /// Kernel or stream handles are about to be free for reuse. The driver may hold locks, so it must not wait.
  virtual void handles_die() noexcept = 0;

  /// CUPTI is about to finalise itself, and `fatal_error` says why. This can come on any thread, even inside
  /// one of kprof's own calls to CUPTI, and it is the last thing heard.
  virtual void cupti_fails() noexcept = 0;

  virtual ~Listener() = default;
};

/// Hears every call of the runtime and of the driver, those that the runtime makes included.
/// It must not throw.
class CallListener {
 public:
  /// `function` tells the call from those inside it, and `name` lasts to the exit.
  virtual void call_begins(std::uint32_t function, const char* name) noexcept = 0;
  virtual void call_ends(std::uint32_t function) noexcept = 0;

  virtual ~CallListener() = default;
};

class GraphListener;

/// The listeners that only some sessions need. Each may be null, and must otherwise never be destroyed.
struct FurtherListeners {
  GraphListener* graphs = nullptr;
  CallListener* calls = nullptr;
  bool hears_waits = false;  ///< Turns on Listener::wait_ends, for the rest of the subscription.
};

/// Owns CUPTI's one subscription. It checks the driver first,
/// and does not initialise CUDA unless that is the only way to learn why CUPTI refused. Throws Trouble.
/// `listener` must never be destroyed: callbacks may be in flight.
class Subscriber {
 public:
  explicit Subscriber(Listener& listener);
  ~Subscriber();
  Subscriber(const Subscriber&) = delete;
  Subscriber& operator=(const Subscriber&) = delete;

  /// Replaces the further listeners, and turns their callbacks on or off. Throws Trouble.
  void hear_also(FurtherListeners listeners);
  /// As the destructor, but a failure is thrown.
  void unsubscribe();

 private:
  CUpti_Subscriber_st* handle_ = nullptr;
};

}  // namespace kprof::nvidia
