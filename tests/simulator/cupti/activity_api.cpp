// The Activity API's entry points.
#include <cstring>

#include "core/callbacks.hpp"
#include "core/faults.hpp"
#include "core/teardown.hpp"
#include "cupti/tracer.hpp"

namespace sim {
namespace {

Tracer& tracer() { return immortal<Tracer>(); }

bool in_api_callback() {
  const CUpti_CallbackDomain domain = this_thread().callback_domain;
  return domain == CUPTI_CB_DOMAIN_DRIVER_API || domain == CUPTI_CB_DOMAIN_RUNTIME_API;
}

}  // namespace

extern "C" {

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted) {
  SIM_ENTER(CUPTI_ERROR_UNKNOWN);
  check_cupti_usable();
  if (funcBufferRequested == nullptr || funcBufferCompleted == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  tracer().request = funcBufferRequested;
  tracer().complete = funcBufferCompleted;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  SIM_ENTER(CUPTI_ERROR_UNKNOWN);
  check_cupti_usable();
  if (has(Fault::no_gpu)) return CUPTI_ERROR_UNKNOWN;
  if (has(Fault::old_driver)) return CUPTI_ERROR_NOT_INITIALIZED;
  if (kind <= CUPTI_ACTIVITY_KIND_INVALID || kind >= CUPTI_ACTIVITY_KIND_COUNT)
    return CUPTI_ERROR_INVALID_KIND;
  register_teardown("tracing");
  if (tracer().kinds.empty()) ++tracer().sessions;
  const bool is_new = tracer().kinds.insert(kind).second;
  if (is_new && this_thread().in_enter_callback && has(Fault::no_tracing_in_callback)) {
    this_thread().launch_escapes_tracing = true;
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
  SIM_ENTER(CUPTI_ERROR_UNKNOWN);
  check_cupti_usable();
  tracer().kinds.erase(kind);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flag) {
  SIM_ENTER(CUPTI_ERROR_UNKNOWN);
  check_cupti_usable();
  if (in_callback() && !in_api_callback()) violation("only driver and runtime API callbacks may flush");
  if (tracer().request == nullptr) return CUPTI_ERROR_INVALID_OPERATION;
  register_teardown("flushing activity records");
  tracer().flush((flag & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) != 0);
  return CUPTI_SUCCESS;
}

// Periodic flushes would make tests depend on real time, and nothing promises when they come.
CUptiResult cuptiActivityFlushPeriod(uint32_t /*time*/) {
  SIM_ENTER(CUPTI_ERROR_UNKNOWN);
  return CUPTI_SUCCESS;
}

// Attributes tune CUPTI's own buffers, which the simulator lacks.
CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute /*attr*/, size_t* valueSize, void* value) {
  SIM_ENTER(CUPTI_ERROR_UNKNOWN);
  return valueSize != nullptr && value != nullptr ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t* buffer, size_t validBufferSizeBytes,
                                       CUpti_Activity** record) {
  SIM_ENTER(CUPTI_ERROR_UNKNOWN);
  check_not_torn_down();
  if (buffer == nullptr || record == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  uint8_t* next =
      *record != nullptr ? reinterpret_cast<uint8_t*>(*record) + record_size((*record)->kind) : buffer;
  if (next >= buffer + validBufferSizeBytes) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return record_size((*record)->kind) != 0 ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_KIND;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, uint32_t /*streamId*/, size_t* dropped) {
  SIM_ENTER(CUPTI_ERROR_UNKNOWN);
  check_not_torn_down();
  if (dropped == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  *dropped = tracer().dropped;
  tracer().dropped = 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetGraphExecId(CUgraphExec graphExec, uint32_t* pId) {
  SIM_ENTER(CUPTI_ERROR_UNKNOWN);
  check_cupti_usable();
  if (graphExec == nullptr || pId == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  *pId = reinterpret_cast<const Graph*>(graphExec)->id;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetGraphNodeId(CUgraphNode node, uint64_t* nodeId) {
  SIM_ENTER(CUPTI_ERROR_UNKNOWN);
  check_cupti_usable();
  if (node == nullptr || nodeId == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  *nodeId = reinterpret_cast<const Node*>(node)->id;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc funcTimestamp) {
  SIM_ENTER(CUPTI_ERROR_UNKNOWN);
  if (funcTimestamp == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  if (!tracer().kinds.empty()) violation("the clock must be chosen before any activity is enabled");
  machine().host_clock = funcTimestamp;
  for (Stream& stream : machine().streams) stream.ready_ns = 0;  // those times were on the other clock
  return CUPTI_SUCCESS;
}

CUptiResult cuptiFinalize() {
  SIM_ENTER(CUPTI_ERROR_UNKNOWN);
  if (!in_api_callback() || this_thread().in_enter_callback)
    violation("it races other threads except at an API exit");
  tracer().kinds.clear();
  subscriber().function = nullptr;
  return CUPTI_SUCCESS;
}

}  // extern "C"
}  // namespace sim
