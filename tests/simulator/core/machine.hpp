// Devices, contexts, streams and the clock. Everything here needs the lock.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "core/call.hpp"
#include "core/gpu.hpp"
#include "core/graph.hpp"
#include "core/operation.hpp"

namespace sim {

struct Stream;

/// How CUPTI's collectors see the GPU work.
class Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer() = default;

  /// Whether the collector keeps the operation from running, though its launch succeeds.
  virtual bool loses(const Operation& /*operation*/) { return false; }
  virtual void ran(const Operation& operation, Stream& stream) = 0;
  virtual bool is_tracing() const { return false; }
  virtual void waited() {}
  virtual void idled(uint64_t /*ns*/) {}
};

struct Capture {
  Stream* origin = nullptr;  ///< Null once it has ended.
  Graph* graph = nullptr;
  bool invalidated = false;
};

struct Stream {
  Context* context = nullptr;
  uint32_t id = 0;
  bool blocking = true, destroyed = false;
  uint64_t ready_ns = 0;

  /// Work counts as finished only once the host has waited for it, so that no test depends on real time.
  uint64_t submitted = 0, finished = 0;
  std::map<Stream*, uint64_t> waits_for;
  Operation last;
  const Thread* last_thread = nullptr;
  Capture* capture = nullptr;

  bool is_legacy() const;
  bool busy() const { return finished < submitted; }
};

struct Device {
  Gpu gpu{};
  int index = 0;
  Context* primary = nullptr;
  int primary_retains = 0;
  Observer* sampler = nullptr;
};

struct Context {
  Device* device = nullptr;
  uint32_t uid = 0;  ///< Handles repeat; this does not.
  bool alive = false;
  bool will_fault = false, faulted = false;
  Stream* legacy_stream = nullptr;
  std::vector<Stream*> streams;
  std::map<const Thread*, Stream*> per_thread_streams;
  int open_captures = 0;
  Observer* profiler = nullptr;
};

struct Machine {
  Machine();

  std::deque<Device> devices;
  std::deque<Context> contexts;
  std::deque<Stream> streams;
  Observer* tracer = nullptr;
  bool fault_next_kernel = false;
  uint64_t (*host_clock)() = nullptr;
  uint64_t skipped_ns = 0;
};
Machine& machine();

enum class DriverState { cold, initialised, forked };
DriverState& driver_state();
void note_fork();

/// The host's clock, plus all the waiting that was skipped: waits take no real time.
uint64_t now_ns();
void skip_to(uint64_t ns);

/// Null if there is no such device.
Device* find_device(int64_t index);

inline CUcontext handle_of(Context* context) { return reinterpret_cast<CUcontext>(context); }
inline CUstream handle_of(Stream* stream) { return reinterpret_cast<CUstream>(stream); }

/// Null if the handle never was a context. The context may have been destroyed.
Context* find_context(CUcontext handle);
Context* current_context();
/// The current context unless it has been destroyed.
Context* live_context();
/// The live context of a handle, where null means the current one.
Context* live_context(CUcontext handle);

void create_context(Context& context, Device& device);
void destroy_context(Context& context);

Stream& create_stream(Context& context, bool blocking);
void destroy_stream(Stream& stream);
/// Null if the handle is not a live stream. The default streams are those of `context`.
Stream* find_stream(CUstream handle, Context* context, bool per_thread_default);

/// Each gives the context's sticky error.
CUresult wait_for(Stream& stream, uint64_t submitted, uint64_t ready_ns);
CUresult wait_for(Stream& stream);
CUresult wait_for(Context& context);

/// Runs the operation on the stream, or adds it to the stream's capture.
CUresult submit(Operation operation, Stream& stream);

}  // namespace sim
