// Runs an operation: how much work it is, when it starts and ends, and who hears of it.
#include <algorithm>
#include <cmath>

#include "core/faults.hpp"
#include "core/machine.hpp"
#include "core/memory.hpp"
#include "core/script.hpp"
#include "core/teardown.hpp"

namespace sim {
namespace {

// Kernel bodies do not run, so every thread is taken to do the same modest work.
constexpr double kBytesReadPerThread = 16;
constexpr double kBytesWrittenPerThread = 4;
constexpr double kInstructionsPerWarp = 256;
constexpr double kBytesPerMemsetWarp = 4096;
constexpr double kShortestNs = 3000;
constexpr double kDramShareOfPeak = 0.7;
constexpr double kInstructionsPerSmCycle = 2;
constexpr double kPcieBytesPerNs = 25;
constexpr uint64_t kLaunchLatencyNs = 1000;

void estimate_work(Operation& operation, const Gpu& gpu) {
  const auto bytes = static_cast<double>(operation.bytes);
  if (operation.type == Operation::Type::kernel) {
    const auto blocks = static_cast<double>(operation.blocks());
    operation.warps = blocks * operation.warps_per_block();
    operation.dram_read = blocks * operation.threads_per_block() * kBytesReadPerThread;
    operation.dram_write = blocks * operation.threads_per_block() * kBytesWrittenPerThread;
  } else {
    // The driver may carry out a memset with a kernel of its own.
    operation.warps = operation.type == Operation::Type::memset ? std::ceil(bytes / kBytesPerMemsetWarp) : 0;
    operation.dram_read = operation.from_device ? bytes : 0;
    operation.dram_write = operation.to_device ? bytes : 0;
  }
  operation.instructions = operation.warps * kInstructionsPerWarp;

  const bool crosses_pcie =
      operation.type == Operation::Type::copy && operation.from_device != operation.to_device;
  const double bytes_per_ns = crosses_pcie ? kPcieBytesPerNs : gpu.dram_bytes_per_ns() * kDramShareOfPeak;
  const double instructions_per_ns = gpu.sms * gpu.cycles_per_ns() * kInstructionsPerSmCycle;
  double duration = kShortestNs + std::max((operation.dram_read + operation.dram_write) / bytes_per_ns,
                                           operation.instructions / instructions_per_ns);
  if (const Recording* recording = operation.recording) {
    duration = recording->value_or("gpu__time_duration.sum", duration);
    operation.dram_read = recording->value_or("dram__bytes_read.sum", operation.dram_read);
    operation.dram_write = recording->value_or("dram__bytes_write.sum", operation.dram_write);
    operation.instructions = recording->value_or("smsp__inst_executed.sum", operation.instructions);
  }
  operation.duration_ns = static_cast<uint64_t>(std::llround(duration));
}

uint64_t earliest_start(const Stream& stream) {
  uint64_t start = std::max(now_ns(), stream.ready_ns);
  if (stream.is_legacy()) {
    for (const Stream* other : stream.context->streams) {
      if (other->blocking) start = std::max(start, other->ready_ns);
    }
  } else if (stream.blocking) {
    start = std::max(start, stream.context->legacy_stream->ready_ns);
  }
  return start + kLaunchLatencyNs;
}

void apply_script(Operation& kernel) {
  Script& given = script();
  const std::vector<TimelineLaunch>& timeline = playback().timeline;
  ScriptedKernel times;
  if (!given.kernels.empty()) {
    times = given.kernels.front();
    given.kernels.pop_front();
  } else if (given.next_timeline_launch < timeline.size() &&
             timeline[given.next_timeline_launch].name == kernel.symbol) {
    const TimelineLaunch& launch = timeline[given.next_timeline_launch++];
    times = {launch.duration_ns, launch.start_ns};
    kernel.registers = launch.registers;
    kernel.static_shared = launch.shared_bytes;
  } else {
    return;
  }
  kernel.duration_ns = times.duration_ns;
  if (!times.start_ns) return;
  if (!given.zero_ns) given.zero_ns = kernel.start_ns;
  kernel.start_ns = *given.zero_ns + *times.start_ns;
}

void describe(const Operation& operation, const Stream& stream) {
  Event& event = this_event();
  event.device = stream.context->device->index;
  event.stream = stream.id;
  if (operation.graph_id != 0) {
    event.kind = "graph";
  } else if (operation.type == Operation::Type::kernel) {
    event.kind = "launch";
    event.symbol = operation.symbol;
  } else {
    event.kind = operation.type == Operation::Type::copy ? "copy" : "memset";
    event.detail = std::to_string(operation.bytes);
  }
  if (stream.capture != nullptr) event.kind = "captured";
}

// Work on the legacy stream would have to wait for every blocking stream, captured ones too.
bool breaks_a_capture(const Stream& stream) {
  if (stream.context->open_captures == 0 || !stream.is_legacy()) return false;
  bool broken = false;
  for (const Stream* other : stream.context->streams) {
    if (other->blocking && other->capture != nullptr) broken = other->capture->invalidated = true;
  }
  return broken;
}

}  // namespace

Script& script() { return immortal<Script>(); }

CUresult submit(Operation operation, Stream& stream) {
  if (breaks_a_capture(stream)) return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
  describe(operation, stream);
  if (stream.capture != nullptr) {
    if (stream.capture->invalidated) return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
    add_node(*stream.capture->graph, operation);
    return CUDA_SUCCESS;
  }

  Context& context = *stream.context;
  Machine& state = machine();
  if (context.profiler != nullptr && context.profiler->loses(operation)) {
    this_event().kind = "lost";
    return CUDA_SUCCESS;
  }
  if (operation.type == Operation::Type::kernel && has(Fault::fatal_error)) {
    set_fault("fatal_error", false);
    fail_fatally(CUPTI_ERROR_OUT_OF_MEMORY, "simulated failure to allocate a buffer");
  }
  estimate_work(operation, context.device->gpu);
  operation.start_ns = earliest_start(stream);
  if (operation.type == Operation::Type::kernel) {
    apply_script(operation);
    context.will_fault |= std::exchange(state.fault_next_kernel, false);
  } else {
    move_bytes(operation);
  }
  stream.ready_ns = std::max(stream.ready_ns, operation.start_ns + operation.duration_ns);
  ++stream.submitted;
  stream.last = operation;
  stream.last_thread = &this_thread();

  for (Observer* observer : {context.profiler, context.device->sampler, state.tracer}) {
    if (observer != nullptr) observer->ran(operation, stream);
  }
  return CUDA_SUCCESS;
}

}  // namespace sim
