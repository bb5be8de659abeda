#include "cupti/tracer.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <thread>

#include "core/faults.hpp"

namespace sim {
namespace {

/// A stream's queue holds this much, so older work has finished even if nobody waited for it.
constexpr uint64_t kLaunchQueueDepth = 1024;
/// With this many records waiting, CUPTI's own thread delivers them.
constexpr size_t kRecordsForWorker = 8192;
constexpr uint16_t kFewestRegistersInRecords = 16;

thread_local bool in_buffer_callback = false;

void clear_times(ActivityRecord& record) {
  switch (record.any.kind) {
    case CUPTI_ACTIVITY_KIND_MEMCPY: record.copy.start = record.copy.end = 0; break;
    case CUPTI_ACTIVITY_KIND_MEMSET: record.memset.start = record.memset.end = 0; break;
    default: record.kernel.start = record.kernel.end = 0;
  }
}

}  // namespace

void Tracer::ran(const Operation& operation, Stream& stream) {
  if (kinds.empty() || this_thread().launch_escapes_tracing) return;
  CUpti_ActivityKind kind =
      operation.type == Operation::Type::copy ? CUPTI_ACTIVITY_KIND_MEMCPY : CUPTI_ACTIVITY_KIND_MEMSET;
  const bool is_kernel = operation.type == Operation::Type::kernel;
  if (is_kernel) {
    const bool serial = kinds.count(CUPTI_ACTIVITY_KIND_KERNEL) != 0;
    kind = serial ? CUPTI_ACTIVITY_KIND_KERNEL : CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    if (serial) wait_for(*stream.context);
    // CUPTI does not promise to trace kernels beside the Range Profiler, and one client found that it does
    // not.
    if (stream.context->profiler != nullptr) return;
  }
  if (kinds.count(kind) == 0) return;
  if (is_kernel && has(Fault::drop_activity) && kernels_seen_++ % 3 == 0) {
    ++dropped;
    return;
  }
  pending_.push_back({make_record(operation, stream, kind), &stream, stream.submitted});
  if (is_kernel) apply_quirks(pending_.back().record.kernel);
  if (pending_.size() >= kRecordsForWorker && !worker_running_) start_worker();
  if (pending_.size() >= 4 * kRecordsForWorker && pending_.size() % kLaunchQueueDepth == 0) {
    const Unlocked unlocked;
    usleep(
        1000);  // let the worker catch up, but never wait for it: it may need a lock that this thread holds
  }
}

// NVIDIA does not say which wrong id a graph's kernels carry when it is traced again. Here it is that of the
// graph's first traced launch, so that it does not even tell one launch from the next.
void Tracer::apply_quirks(CUpti_ActivityKernel10& record) {
  if (record.registersPerThread < kFewestRegistersInRecords)
    record.registersPerThread = kFewestRegistersInRecords;
  if (record.graphId == 0) return;
  const TracedGraph& first =
      first_traced_.try_emplace(uint32_t{record.graphId}, TracedGraph{sessions, record.correlationId})
          .first->second;
  if (first.session != sessions && (has(Fault::stale_graph_ids) || has(Fault::cupti_12)))
    record.correlationId = first.correlation_id;
}

void Tracer::start_worker() {
  worker_running_ = true;
  std::thread([this] {
    const Locked lock;
    flush(false);
    worker_running_ = false;
  }).detach();
}

void Tracer::flush(bool forced) {
  if (in_buffer_callback) violation("a buffer callback may not flush");
  std::unique_lock turn(delivery_, std::defer_lock);
  {
    const Unlocked unlocked;
    turn.lock();
  }
  std::vector<ActivityRecord> records;
  records.reserve(pending_.size());
  std::deque<Pending> unfinished;
  for (Pending& entry : pending_) {
    const Stream& stream = *entry.stream;
    const bool finished =
        entry.position <= stream.finished || entry.position + kLaunchQueueDepth <= stream.submitted;
    if (!finished && !forced) {
      unfinished.push_back(entry);
      continue;
    }
    if (!finished) clear_times(entry.record);
    records.push_back(entry.record);
  }
  pending_.swap(unfinished);
  deliver(std::move(records));
}

// CUPTI promises no order, so they go newest first.
void Tracer::deliver(std::vector<ActivityRecord> records) {
  const CUpti_BuffersCallbackRequestFunc request_buffer = request;
  const CUpti_BuffersCallbackCompleteFunc complete_buffer = complete;
  const bool spoils_second = has(Fault::incomplete_record);
  {
    const Unlocked unlocked;
    in_buffer_callback = true;
    for (bool progress = request_buffer != nullptr; progress && !records.empty();) {
      uint8_t* buffer = nullptr;
      size_t size = 0;
      size_t most = 0;
      request_buffer(&buffer, &size, &most);
      if (buffer == nullptr) break;
      if (reinterpret_cast<uintptr_t>(buffer) % 8 != 0) violation("an activity buffer is not aligned to 8");
      size_t used = 0;
      for (size_t count = 0; !records.empty() && (most == 0 || count < most); ++count) {
        const size_t bytes = record_size(records.back().any.kind);
        if (used + bytes > size) break;
        if (spoils_second && count == 1) records.back().any.kind = CUPTI_ACTIVITY_KIND_INVALID;
        std::memcpy(buffer + used, &records.back(), bytes);
        used += bytes;
        records.pop_back();
      }
      complete_buffer(nullptr, 0, buffer, size, used);
      progress = used != 0;
    }
    in_buffer_callback = false;
  }
  dropped += records.size();
}

}  // namespace sim
