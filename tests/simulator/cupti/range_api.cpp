// The Range Profiler's entry points.
#include <unistd.h>

#include <memory>

#include "core/faults.hpp"
#include "core/teardown.hpp"
#include "cupti/range_session.hpp"

namespace sim {
namespace {

using RangeSessions = std::map<const void*, std::unique_ptr<RangeSession>>;

void check_context_for_profiling(const Context& context) {
  if (current_context() != &context && this_thread().destroying != &context) {
    violation("the profiled context is not current on this thread");
  }
  if (context.open_captures > 0) violation("a stream capture is open, and this call may synchronise");
  this_event().device = context.device->index;
  this_event().waits = true;
}

/// For calls that need the object but leave the GPU alone.
RangeSession& enabled_session(const void* handle) {
  check_profiler_initialised();
  const auto found = immortal<RangeSessions>().find(handle);
  if (found == immortal<RangeSessions>().end()) violation("the Range Profiler object is not enabled");
  return *found->second;
}

RangeSession& session_on_gpu(const void* handle, const char* kind) {
  RangeSession& session = enabled_session(handle);
  if (session.outlived_its_context()) violation("the object's context has been destroyed");
  check_context_for_profiling(session.context());
  this_event().kind = kind;
  return session;
}

}  // namespace

CUPTI_GROWN_API(cuptiRangeProfilerEnable, CUpti_RangeProfiler_Enable_Params, pRangeProfilerObject) {
  check_profiler_initialised();
  Context* context = live_context(p.ctx);
  if (context == nullptr) violation("there is no live context to profile");
  check_context_for_profiling(*context);
  if (const CUptiResult result = counter_access(*context->device)) return result;
  if (context->profiler != nullptr) return refuse(CUPTI_ERROR_INVALID_OPERATION);
  if (counters_in_use(*context->device)) return refuse(CUPTI_ERROR_HARDWARE_BUSY);
  auto session = std::make_unique<RangeSession>(*context);
  context->profiler = session.get();
  p.pRangeProfilerObject = reinterpret_cast<CUpti_RangeProfiler_Object*>(session.get());
  immortal<RangeSessions>()[p.pRangeProfilerObject] = std::move(session);
  this_event().kind = "enable";
  return CUPTI_SUCCESS;
}

CUPTI_API(cuptiRangeProfilerDisable, CUpti_RangeProfiler_Disable_Params) {
  if (enabled_session(p.pRangeProfilerObject).outlived_its_context()) {
    return out_of_order("the object's context has been destroyed");
  }
  const RangeSession& session = session_on_gpu(p.pRangeProfilerObject, "disable");
  if (session.started()) out_of_order("the profiler is started");
  session.context().profiler = nullptr;
  immortal<RangeSessions>().erase(p.pRangeProfilerObject);
  return CUPTI_SUCCESS;
}

CUPTI_API(cuptiRangeProfilerGetCounterDataSize, CUpti_RangeProfiler_GetCounterDataSize_Params) {
  RangeSession& session = enabled_session(p.pRangeProfilerObject);
  if (p.maxNumRangeTreeNodes < p.maxNumOfRanges) violation("there are fewer tree nodes than ranges");
  const Gpu& gpu = session.context().device->gpu;
  return session.images().plan(gpu, p.pMetricNames, p.numMetrics, p.maxNumOfRanges, p.counterDataSize,
                               real_row_bytes(gpu, p.pMetricNames, p.numMetrics));
}

CUPTI_API(cuptiRangeProfilerCounterDataImageInitialize,
          CUpti_RangeProfiler_CounterDataImage_Initialize_Params) {
  this_event().kind = "clear";
  return enabled_session(p.pRangeProfilerObject).initialise_image(p.pCounterData, p.counterDataSize);
}

CUPTI_GROWN_API(cuptiRangeProfilerSetConfig, CUpti_RangeProfiler_SetConfig_Params, targetNestingLevel) {
  return session_on_gpu(p.pRangeProfilerObject, "config").configure(p);
}

CUPTI_API(cuptiRangeProfilerStart, CUpti_RangeProfiler_Start_Params) {
  if (has(Fault::slow_start)) {
    const Unlocked unlocked;
    usleep(20'000);
  }
  RangeSession& session = session_on_gpu(p.pRangeProfilerObject, "start");
  register_teardown("starting the Range Profiler");
  return session.start();
}

CUPTI_API(cuptiRangeProfilerStop, CUpti_RangeProfiler_Stop_Params) {
  return session_on_gpu(p.pRangeProfilerObject, "stop").stop(p);
}

CUPTI_API(cuptiRangeProfilerPushRange, CUpti_RangeProfiler_PushRange_Params) {
  RangeSession& session = session_on_gpu(p.pRangeProfilerObject, "push");
  if (p.pRangeName == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  return session.push(this_event().detail = p.pRangeName);
}

CUPTI_API(cuptiRangeProfilerPopRange, CUpti_RangeProfiler_PopRange_Params) {
  return session_on_gpu(p.pRangeProfilerObject, "pop").pop();
}

CUPTI_API(cuptiRangeProfilerDecodeData, CUpti_RangeProfiler_DecodeData_Params) {
  RangeSession& session = session_on_gpu(p.pRangeProfilerObject, "decode");
  register_teardown("decoding ranges");
  return session.decode(p.numOfRangeDropped);
}

CUPTI_API(cuptiRangeProfilerGetCounterDataInfo, CUpti_RangeProfiler_GetCounterDataInfo_Params) {
  if (!Image::is_at(p.pCounterDataImage)) return real_cupti_call(&p);
  p.numTotalRanges = Image::at(p.pCounterDataImage, p.counterDataImageSize).row_count;
  return CUPTI_SUCCESS;
}

// Who owns the name is not documented. Here it lasts until the thread's next call, and must not be freed.
CUPTI_API(cuptiRangeProfilerCounterDataGetRangeInfo, CUpti_RangeProfiler_CounterData_GetRangeInfo_Params) {
  if (!Image::is_at(p.pCounterDataImage)) return real_cupti_call(&p);
  Image& image = Image::at(p.pCounterDataImage, p.counterDataImageSize);
  if (p.rangeIndex >= image.row_count) return CUPTI_ERROR_INVALID_PARAMETER;
  static thread_local std::array<char, 1024> name;
  name[image.row(p.rangeIndex).joined_name(p.rangeDelimiter).copy(name.data(), name.size() - 1)] = '\0';
  p.rangeName = name.data();
  return CUPTI_SUCCESS;
}

}  // namespace sim
