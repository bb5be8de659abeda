// Streams and events.
#include <algorithm>
#include <memory>

#include "core/callbacks.hpp"
#include "cuda/entry.hpp"

namespace sim {
namespace {

/// A CUevent: how far a stream had got when it was recorded.
struct Marker {
  Stream* stream = nullptr;
  uint64_t submitted = 0, time_ns = 0;
  Capture* capture = nullptr;
};

using Markers = std::map<const void*, std::unique_ptr<Marker>>;

Marker* find_marker(CUevent handle) {
  const auto found = immortal<Markers>().find(handle);
  return found != immortal<Markers>().end() ? found->second.get() : nullptr;
}

CUresult open_stream(CUstream* target, unsigned flags) {
  if (target == nullptr) return CUDA_ERROR_INVALID_VALUE;
  *target = handle_of(&create_stream(*current_context(), (flags & CU_STREAM_NON_BLOCKING) == 0));
  notify_resource(CUPTI_CBID_RESOURCE_STREAM_CREATED, current_context(), *target);
  return CUDA_SUCCESS;
}

CUresult synchronize_stream(CUstream handle) {
  Stream* stream = stream_argument(handle);
  if (stream == nullptr) return CUDA_ERROR_INVALID_HANDLE;
  this_event().stream = stream->id;
  const bool touches_capture = stream->capture != nullptr || stream->is_legacy() || in_callback();
  if (stream->context->open_captures > 0 && touches_capture) return synchronize(*stream->context);
  return wait_for(*stream);
}

CUresult record(CUevent event, CUstream handle) {
  Marker* marker = find_marker(event);
  Stream* stream = stream_argument(handle);
  if (marker == nullptr || stream == nullptr) return CUDA_ERROR_INVALID_HANDLE;
  *marker = {stream, stream->submitted, std::max(now_ns(), stream->ready_ns), stream->capture};
  return CUDA_SUCCESS;
}

CUresult synchronize_event(CUevent event) {
  const Marker* marker = find_marker(event);
  if (marker == nullptr) return CUDA_ERROR_INVALID_HANDLE;
  if (marker->stream == nullptr) return CUDA_SUCCESS;
  this_event().kind = "sync";
  return wait_for(*marker->stream, marker->submitted, marker->time_ns);
}

}  // namespace

DRIVER_API(cuStreamCreate, kNeedsContext | kAllocates, phStream, Flags) {
  return open_stream(p.phStream, p.Flags);
}

DRIVER_API(cuStreamCreateWithPriority, kNeedsContext | kAllocates, phStream, flags, priority) {
  return open_stream(p.phStream, p.flags);
}

DRIVER_TWINS(cuStreamDestroy_v2, cuStreamDestroy, kNeedsInit, hStream) {
  Stream* stream = find_stream(p.hStream, nullptr, false);
  if (stream == nullptr) return CUDA_ERROR_INVALID_HANDLE;
  notify_resource(CUPTI_CBID_RESOURCE_STREAM_DESTROY_STARTING, stream->context, p.hStream);
  destroy_stream(*stream);
  return CUDA_SUCCESS;
}

DRIVER_TWINS(cuStreamSynchronize, cuStreamSynchronize_ptsz, kNeedsContext | kSync, hStream) {
  const CUresult result = synchronize_stream(p.hStream);
  const CUpti_SynchronizeData data{handle_of(current_context()), p.hStream};
  if (result == CUDA_SUCCESS)
    notify(CUPTI_CB_DOMAIN_SYNCHRONIZE, CUPTI_CBID_SYNCHRONIZE_STREAM_SYNCHRONIZED, &data);
  return result;
}

// Time passes while a program polls, so the first query finds the work done.
DRIVER_TWINS(cuStreamQuery, cuStreamQuery_ptsz, kNeedsContext, hStream) {
  return synchronize_stream(p.hStream);
}
DRIVER_API(cuEventQuery, kNeedsInit, hEvent) { return synchronize_event(p.hEvent); }

DRIVER_TWINS(cuStreamGetCtx, cuStreamGetCtx_ptsz, kNeedsInit, hStream, pctx) {
  const Stream* stream = stream_argument(p.hStream);
  return stream != nullptr ? give(p.pctx, handle_of(stream->context)) : CUDA_ERROR_INVALID_HANDLE;
}

DRIVER_TWINS(cuStreamGetId, cuStreamGetId_ptsz, kNeedsInit, hStream, streamId) {
  const Stream* stream = stream_argument(p.hStream);
  return stream != nullptr ? give(p.streamId, stream->id) : CUDA_ERROR_INVALID_HANDLE;
}

DRIVER_TWINS(cuStreamWaitEvent, cuStreamWaitEvent_ptsz, kNeedsContext, hStream, hEvent, Flags) {
  const Marker* marker = find_marker(p.hEvent);
  Stream* stream = stream_argument(p.hStream);
  if (marker == nullptr || stream == nullptr) return CUDA_ERROR_INVALID_HANDLE;
  if (marker->capture != nullptr) {
    // The stream joins the capture, with no begin call of its own.
    if (marker->capture->origin != nullptr) stream->capture = marker->capture;
  } else if (marker->stream != nullptr && marker->stream != stream) {
    stream->ready_ns = std::max(stream->ready_ns, marker->time_ns);
    stream->waits_for[marker->stream] = marker->submitted;
  }
  return CUDA_SUCCESS;
}

DRIVER_API(cuEventCreate, kNeedsContext | kAllocates, phEvent, Flags) {
  auto marker = std::make_unique<Marker>();
  Marker* handle = marker.get();
  immortal<Markers>()[handle] = std::move(marker);
  return give_handle(p.phEvent, handle);
}

DRIVER_TWINS(cuEventDestroy_v2, cuEventDestroy, kNeedsInit, hEvent) {
  return immortal<Markers>().erase(p.hEvent) != 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

DRIVER_TWINS(cuEventRecord, cuEventRecord_ptsz, kNeedsContext, hEvent, hStream) {
  return record(p.hEvent, p.hStream);
}

DRIVER_TWINS(cuEventRecordWithFlags, cuEventRecordWithFlags_ptsz, kNeedsContext, hEvent, hStream, flags) {
  return record(p.hEvent, p.hStream);
}

DRIVER_API(cuEventSynchronize, kNeedsInit, hEvent) { return synchronize_event(p.hEvent); }

DRIVER_TWINS(cuEventElapsedTime_v2, cuEventElapsedTime, kNeedsInit, pMilliseconds, hStart, hEnd) {
  const Marker* start = find_marker(p.hStart);
  const Marker* end = find_marker(p.hEnd);
  if (start == nullptr || end == nullptr || start->stream == nullptr || end->stream == nullptr) {
    return CUDA_ERROR_INVALID_HANDLE;
  }
  return give(p.pMilliseconds,
              static_cast<double>(static_cast<int64_t>(end->time_ns - start->time_ns)) / 1e6);
}

}  // namespace sim
