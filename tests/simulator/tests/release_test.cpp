// What differs between releases of CUPTI.
#include "client.hpp"

namespace client {
namespace {

template <class Field>
uint8_t& byte_after(Field* last_field, size_t index) {
  return reinterpret_cast<uint8_t*>(last_field + 1)[index];
}

TEST_CASE("the params that a newer CUPTI writes past need zeroed room after them") {
  check_rule("no zeroed room", [](bool misuse) {
    auto params = PARAMS(CUpti_Profiler_Host_Initialize_Params);
    params.pChipName = "GH100";
    if (misuse) byte_after(&params.pHostObject, 7) = 1;
    OK(cuptiProfilerHostInitialize(&params));
  });
  check_rule("no zeroed room", [](bool misuse) {
    const Gpu gpu;
    auto params = PARAMS(CUpti_Profiler_GetCounterAvailability_Params);
    params.ctx = gpu.context;
    if (misuse) byte_after(&params.pCounterAvailabilityImage, 0) = 1;
    OK(cuptiProfilerGetCounterAvailability(&params));
  });
}

}  // namespace
}  // namespace client
