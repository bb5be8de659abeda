// Streams, events and capture.
#include "cudart/entry.hpp"

namespace sim {

RUNTIME_API(cudaStreamCreate, v3020, kBinds, pStream) { return cuStreamCreate(p.pStream, 0); }
RUNTIME_API(cudaStreamCreateWithFlags, v5000, kBinds, pStream, flags) {
  return cuStreamCreate(p.pStream, p.flags);
}

RUNTIME_API(cudaStreamCreateWithPriority, v5050, kBinds, pStream, flags, priority) {
  return cuStreamCreateWithPriority(p.pStream, p.flags, p.priority);
}

RUNTIME_API(cudaStreamDestroy, v5050, kBinds, stream) { return cuStreamDestroy(p.stream); }

RUNTIME_TWINS(cudaStreamSynchronize, v3020, cudaStreamSynchronize_ptsz, v7000, kBinds | kAllowedInCallbacks,
              stream) {
  return cuStreamSynchronize(driver_stream(p.stream));
}

RUNTIME_TWINS(cudaStreamQuery, v3020, cudaStreamQuery_ptsz, v7000, kBinds, stream) {
  return cuStreamQuery(driver_stream(p.stream));
}

RUNTIME_TWINS(cudaStreamWaitEvent, v3020, cudaStreamWaitEvent_ptsz, v7000, kBinds, stream, event, flags) {
  return cuStreamWaitEvent(driver_stream(p.stream), p.event, p.flags);
}

RUNTIME_API(cudaEventCreate, v3020, kBinds, event) { return cuEventCreate(p.event, 0); }
RUNTIME_API(cudaEventCreateWithFlags, v3020, kBinds, event, flags) { return cuEventCreate(p.event, p.flags); }
RUNTIME_API(cudaEventDestroy, v3020, kBinds, event) { return cuEventDestroy(p.event); }
RUNTIME_API(cudaEventQuery, v3020, kBinds, event) { return cuEventQuery(p.event); }
RUNTIME_API(cudaEventSynchronize, v3020, kBinds, event) { return cuEventSynchronize(p.event); }
RUNTIME_API(cudaEventElapsedTime, v12080, kBinds, ms, start, end) {
  return cuEventElapsedTime(p.ms, p.start, p.end);
}

RUNTIME_TWINS(cudaEventRecord, v3020, cudaEventRecord_ptsz, v7000, kBinds, event, stream) {
  return cuEventRecord(p.event, driver_stream(p.stream));
}

RUNTIME_TWINS(cudaEventRecordWithFlags, v11010, cudaEventRecordWithFlags_ptsz, v11010, kBinds, event, stream,
              flags) {
  return cuEventRecordWithFlags(p.event, driver_stream(p.stream), p.flags);
}

RUNTIME_TWINS(cudaStreamBeginCapture, v10000, cudaStreamBeginCapture_ptsz, v10000, kBinds, stream, mode) {
  return cuStreamBeginCapture(driver_stream(p.stream), static_cast<CUstreamCaptureMode>(p.mode));
}

RUNTIME_TWINS(cudaStreamEndCapture, v10000, cudaStreamEndCapture_ptsz, v10000, kBinds, stream, pGraph) {
  return cuStreamEndCapture(driver_stream(p.stream), p.pGraph);
}

RUNTIME_TWINS(cudaStreamIsCapturing, v10000, cudaStreamIsCapturing_ptsz, v10000, kBinds, stream,
              pCaptureStatus) {
  return cuStreamIsCapturing(driver_stream(p.stream),
                             reinterpret_cast<CUstreamCaptureStatus*>(p.pCaptureStatus));
}

}  // namespace sim
