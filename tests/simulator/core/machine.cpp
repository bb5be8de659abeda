#include "core/machine.hpp"

#include <algorithm>
#include <ctime>
#include <set>

#include "core/callbacks.hpp"
#include "core/kernels.hpp"
#include "core/memory.hpp"

namespace sim {
namespace {

struct LiveStreams : std::set<CUstream> {};

void finish(Stream& stream, uint64_t submitted) {
  stream.finished = std::max(stream.finished, submitted);
  if (stream.busy() || stream.waits_for.empty()) return;
  std::map<Stream*, uint64_t> earlier;
  earlier.swap(stream.waits_for);
  for (const auto& [other, its_submitted] : earlier) finish(*other, its_submitted);
}

CUresult end_wait(Context& context) {
  if (Call* call = this_thread().call) {
    call->event().waits = true;
    call->event().device = context.device->index;
  }
  if (context.profiler != nullptr) context.profiler->waited();
  context.faulted = context.will_fault;
  if (!context.faulted) return CUDA_SUCCESS;
  has_refused_a_call() = true;
  return CUDA_ERROR_ILLEGAL_ADDRESS;
}

}  // namespace

Machine::Machine() {
  for (const Gpu& gpu : configured_gpus()) {
    Device& device = devices.emplace_back();
    device.gpu = gpu;
    device.index = static_cast<int>(devices.size()) - 1;
    device.primary = &contexts.emplace_back();
    device.primary->device = &device;
  }
}

Machine& machine() { return immortal<Machine>(); }

bool Stream::is_legacy() const { return context->legacy_stream == this; }

DriverState& driver_state() {
  static DriverState state = DriverState::cold;
  return state;
}

void note_fork() {
  if (driver_state() == DriverState::initialised) driver_state() = DriverState::forked;
}

uint64_t now_ns() {
  const Machine& state = machine();
  if (state.host_clock != nullptr) return state.host_clock() + state.skipped_ns;
  timespec time{};
  clock_gettime(CLOCK_REALTIME, &time);
  return static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + static_cast<uint64_t>(time.tv_nsec) +
         state.skipped_ns;
}

void skip_to(uint64_t ns) {
  const uint64_t now = now_ns();
  if (ns > now) machine().skipped_ns += ns - now;
}

Device* find_device(int64_t index) {
  std::deque<Device>& devices = machine().devices;
  const auto position = static_cast<size_t>(index);
  return position < devices.size() ? &devices[position] : nullptr;
}

Context* find_context(CUcontext handle) {
  for (Context& context : machine().contexts) {
    if (handle_of(&context) == handle) return &context;
  }
  return nullptr;
}

Context* current_context() {
  const Thread& thread = this_thread();
  return thread.context_depth > 0 ? thread.contexts[thread.context_depth - 1] : nullptr;
}

Context* live_context() {
  Context* context = current_context();
  return context != nullptr && context->alive ? context : nullptr;
}

Context* live_context(CUcontext handle) {
  Context* context = handle != nullptr ? find_context(handle) : current_context();
  return context != nullptr && context->alive ? context : nullptr;
}

void create_context(Context& context, Device& device) {
  static uint32_t last_uid = 0;
  context = Context{};
  context.device = &device;
  context.uid = ++last_uid;
  context.alive = true;
  context.legacy_stream = &create_stream(context, true);
  notify_resource(CUPTI_CBID_RESOURCE_CONTEXT_CREATED, &context);
}

void destroy_context(Context& context) {
  wait_for(context);
  this_thread().destroying = &context;
  notify_resource(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, &context);
  this_thread().destroying = nullptr;
  for (Stream* stream : context.streams) destroy_stream(*stream);
  release_memory_of(context);
  release_functions_of(context);
  context.streams.clear();
  context.profiler = nullptr;
  context.alive = false;
}

Stream& create_stream(Context& context, bool blocking) {
  constexpr uint32_t kFirstStreamId = 7;  // as on hardware, so that nothing takes 0 for the default stream
  Stream& stream = machine().streams.emplace_back();
  stream.context = &context;
  stream.id = kFirstStreamId + static_cast<uint32_t>(machine().streams.size()) - 1;
  stream.blocking = blocking;
  context.streams.push_back(&stream);
  immortal<LiveStreams>().insert(handle_of(&stream));
  return stream;
}

void destroy_stream(Stream& stream) {
  stream.destroyed = true;
  immortal<LiveStreams>().erase(handle_of(&stream));
}

Stream* find_stream(CUstream handle, Context* context, bool per_thread_default) {
  if (handle == nullptr) handle = per_thread_default ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
  if (handle != CU_STREAM_LEGACY && handle != CU_STREAM_PER_THREAD) {
    return immortal<LiveStreams>().count(handle) != 0 ? reinterpret_cast<Stream*>(handle) : nullptr;
  }
  if (context == nullptr) return nullptr;
  if (handle == CU_STREAM_LEGACY) return context->legacy_stream;
  Stream*& own = context->per_thread_streams[&this_thread()];
  if (own == nullptr) own = &create_stream(*context, true);
  return own;
}

CUresult wait_for(Stream& stream, uint64_t submitted, uint64_t ready_ns) {
  finish(stream, submitted);
  skip_to(ready_ns);
  return end_wait(*stream.context);
}

CUresult wait_for(Stream& stream) {
  for (Stream* other : stream.context->streams) {
    if (!stream.is_legacy() || !other->blocking) continue;
    finish(*other, other->submitted);
    skip_to(other->ready_ns);
  }
  return wait_for(stream, stream.submitted, stream.ready_ns);
}

CUresult wait_for(Context& context) {
  std::vector<Stream*>& streams = context.streams;
  uint64_t ready_ns = 0;
  for (Stream* stream : streams) {
    finish(*stream, stream->submitted);
    ready_ns = std::max(ready_ns, stream->ready_ns);
  }
  streams.erase(std::remove_if(streams.begin(), streams.end(), [](Stream* s) { return s->destroyed; }),
                streams.end());
  skip_to(ready_ns);
  return end_wait(context);
}

}  // namespace sim
