#include <cupti_profiler_host.h>
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <vector>

#include "nvidia/call.hpp"

namespace {

constexpr unsigned char guard_byte = 0xa5;

// Parameters between bytes that no call may touch.
template <class Params>
struct Guarded {
  explicit Guarded(const Params& made) : params(made) {
    before.fill(guard_byte);
    after.fill(guard_byte);
  }
  ~Guarded() {
    CHECK(std::count(before.begin(), before.end(), guard_byte) == before.size());
    CHECK(std::count(after.begin(), after.end(), guard_byte) == after.size());
  }
  Guarded(const Guarded&) = delete;
  Guarded& operator=(const Guarded&) = delete;

  std::array<unsigned char, 512> before{};
  Params params;
  std::array<unsigned char, 512> after{};
};

void deinitialise_guarded(CUpti_Profiler_Host_Object* host) {
  Guarded call(KPROF_PARAMS(CUpti_Profiler_Host_Deinitialize_Params, pHostObject));
  call.params.pHostObject = host;
  KPROF_CUPTI(cuptiProfilerHostDeinitialize)(&call.params);
}

}  // namespace

static_assert(kprof::nvidia::lacks_room<CUpti_Profiler_Host_Initialize_Params*>);
static_assert(!kprof::nvidia::lacks_room<kprof::nvidia::Padded<CUpti_Profiler_Host_Initialize_Params>*>);

TEST_CASE("every byte after the last field of a parameter struct is zero") {
  // This struct has four bytes of padding, where CUPTI 13.1 put a field.
  const auto params = KPROF_PARAMS(CUpti_Profiler_Host_GetMetricProperties_Params, metricType);
  const auto* bytes = reinterpret_cast<const unsigned char*>(&params);
  CHECK(params.structSize == 60);
  REQUIRE(sizeof params >= 60 + 64);
  CHECK(std::count(bytes + 60, bytes + sizeof params, 0) == sizeof params - 60);
}

TEST_CASE("CUPTI 13.2 and later write past the host object's parameters, into the room") {
  Guarded call(KPROF_PARAMS(CUpti_Profiler_Host_Initialize_Params, pHostObject));
  call.params.pChipName = "GH100";
  auto* past = reinterpret_cast<unsigned char*>(&call.params) + call.params.structSize;
  const std::size_t room = sizeof call.params - call.params.structSize;
  std::fill_n(past, room, guard_byte);
  KPROF_CUPTI(cuptiProfilerHostInitialize)(&call.params);
  const std::size_t written = room - static_cast<std::size_t>(std::count(past, past + room, guard_byte));
  CHECK(written == (kprof::nvidia::cupti_version() >= 130200 ? 8 : 0));
  deinitialise_guarded(call.params.pHostObject);
}

TEST_CASE("the calls that list, describe and schedule metrics write nothing outside the room") {
  const char* metric = "sm__warps_launched.sum";
  Guarded chips(KPROF_PARAMS(CUpti_Profiler_Host_GetSupportedChips_Params, ppChipNames));
  KPROF_CUPTI(cuptiProfilerHostGetSupportedChips)(&chips.params);

  Guarded host(KPROF_PARAMS(CUpti_Profiler_Host_Initialize_Params, pHostObject));
  host.params.pChipName = "GH100";
  KPROF_CUPTI(cuptiProfilerHostInitialize)(&host.params);

  Guarded bases(KPROF_PARAMS(CUpti_Profiler_Host_GetBaseMetrics_Params, numMetrics));
  bases.params.pHostObject = host.params.pHostObject;
  KPROF_CUPTI(cuptiProfilerHostGetBaseMetrics)(&bases.params);

  Guarded suffixes(KPROF_PARAMS(CUpti_Profiler_Host_GetSubMetrics_Params, ppSubMetrics));
  suffixes.params.pHostObject = host.params.pHostObject;
  suffixes.params.pMetricName = metric;
  KPROF_CUPTI(cuptiProfilerHostGetSubMetrics)(&suffixes.params);

  Guarded properties(KPROF_PARAMS(CUpti_Profiler_Host_GetMetricProperties_Params, metricType));
  properties.params.pHostObject = host.params.pHostObject;
  properties.params.pMetricName = metric;
  KPROF_CUPTI(cuptiProfilerHostGetMetricProperties)(&properties.params);

  Guarded add(KPROF_PARAMS(CUpti_Profiler_Host_ConfigAddMetrics_Params, numMetrics));
  add.params.pHostObject = host.params.pHostObject;
  add.params.ppMetricNames = &metric;
  add.params.numMetrics = 1;
  KPROF_CUPTI(cuptiProfilerHostConfigAddMetrics)(&add.params);

  Guarded size(KPROF_PARAMS(CUpti_Profiler_Host_GetConfigImageSize_Params, configImageSize));
  size.params.pHostObject = host.params.pHostObject;
  KPROF_CUPTI(cuptiProfilerHostGetConfigImageSize)(&size.params);

  std::vector<std::uint8_t> image(size.params.configImageSize);
  Guarded config(KPROF_PARAMS(CUpti_Profiler_Host_GetConfigImage_Params, pConfigImage));
  config.params.pHostObject = host.params.pHostObject;
  config.params.configImageSize = image.size();
  config.params.pConfigImage = image.data();
  KPROF_CUPTI(cuptiProfilerHostGetConfigImage)(&config.params);

  Guarded passes(KPROF_PARAMS(CUpti_Profiler_Host_GetNumOfPasses_Params, numOfPasses));
  passes.params.configImageSize = image.size();
  passes.params.pConfigImage = image.data();
  KPROF_CUPTI(cuptiProfilerHostGetNumOfPasses)(&passes.params);
  CHECK(passes.params.numOfPasses == 1);
  deinitialise_guarded(host.params.pHostObject);
}
