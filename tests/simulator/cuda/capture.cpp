// Stream capture.
#include "cuda/entry.hpp"

namespace sim {
namespace {

CUresult begin_capture(CUstream handle, Graph* into) {
  Stream* stream = stream_argument(handle);
  if (stream == nullptr) return CUDA_ERROR_INVALID_HANDLE;
  if (stream->is_legacy()) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  if (stream->capture != nullptr) return CUDA_ERROR_ILLEGAL_STATE;
  // Events keep pointing at a capture after its end.
  stream->capture = &immortal<std::deque<Capture>>().emplace_back();
  *stream->capture = {stream, into != nullptr ? into : create_graph(), false};
  ++stream->context->open_captures;
  return CUDA_SUCCESS;
}

}  // namespace

DRIVER_TWINS(cuStreamBeginCapture, cuStreamBeginCapture_ptsz, kNeedsContext, hStream) {
  return begin_capture(p.hStream, nullptr);
}

DRIVER_TWINS(cuStreamBeginCapture_v2, cuStreamBeginCapture_v2_ptsz, kNeedsContext, hStream, mode) {
  return begin_capture(p.hStream, nullptr);
}

DRIVER_TWINS(cuStreamBeginCaptureToGraph, cuStreamBeginCaptureToGraph_ptsz, kNeedsContext, hStream, hGraph,
             dependencies, dependencyData, numDependencies, mode) {
  Graph* graph = find_graph(p.hGraph);
  return graph != nullptr ? begin_capture(p.hStream, graph) : CUDA_ERROR_INVALID_VALUE;
}

DRIVER_TWINS(cuStreamEndCapture, cuStreamEndCapture_ptsz, kNeedsContext, hStream, phGraph) {
  const Stream* origin = stream_argument(p.hStream);
  if (origin == nullptr) return CUDA_ERROR_INVALID_HANDLE;
  Capture* capture = origin->capture;
  if (capture == nullptr) return CUDA_ERROR_ILLEGAL_STATE;
  if (capture->origin != origin) return CUDA_ERROR_STREAM_CAPTURE_UNMATCHED;
  for (Stream* stream : origin->context->streams) {
    if (stream->capture == capture) stream->capture = nullptr;
  }
  capture->origin = nullptr;
  --origin->context->open_captures;
  give_handle(p.phGraph, capture->invalidated ? nullptr : capture->graph);
  return capture->invalidated ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
}

DRIVER_TWINS(cuStreamIsCapturing, cuStreamIsCapturing_ptsz, kNeedsContext, hStream, captureStatus) {
  const Stream* stream = stream_argument(p.hStream);
  if (stream == nullptr) return CUDA_ERROR_INVALID_HANDLE;
  for (const Stream* other : stream->context->streams) {
    if (stream->is_legacy() && other->blocking && other->capture != nullptr)
      return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
  }
  if (stream->capture == nullptr) return give(p.captureStatus, CU_STREAM_CAPTURE_STATUS_NONE);
  return give(p.captureStatus, stream->capture->invalidated ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                                            : CU_STREAM_CAPTURE_STATUS_ACTIVE);
}

}  // namespace sim
