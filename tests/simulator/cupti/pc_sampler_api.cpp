// PC sampling's entry points.
#include <algorithm>
#include <memory>

#include "core/faults.hpp"
#include "core/teardown.hpp"
#include "cupti/pc_sampler.hpp"

// These params call their first field `size`, and their size `...ParamsSize`.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define PC_SAMPLING_API(name, Params)                             \
  static CUptiResult do_pc_sampling_##name(Params& p);            \
  extern "C" CUptiResult cuptiPCSampling##name(Params* pParams) { \
    SIM_ENTER(CUPTI_ERROR_UNKNOWN);                               \
    check_params(pParams, Params##Size, Params##Size);            \
    return do_pc_sampling_##name(*pParams);                       \
  }                                                               \
  static CUptiResult do_pc_sampling_##name(Params& p)
// NOLINTEND(bugprone-macro-parentheses)

namespace sim {
namespace {

struct PcSamplers : std::map<uint32_t, std::unique_ptr<PcSampler>> {};  // by the context's uid

PcSampler& enabled_pc_sampler(CUcontext handle) {
  const auto found = immortal<PcSamplers>().find(context_to_profile(handle).uid);
  if (found == immortal<PcSamplers>().end()) violation("PC sampling is not enabled on this context");
  return *found->second;
}

}  // namespace

// Without permission this succeeds, and the refusal surfaces in one of the program's own calls.
PC_SAMPLING_API(Enable, CUpti_PCSamplingEnableParams) {
  Context& context = context_to_profile(p.ctx);
  const CUptiResult access = counter_access(*context.device);
  if (access == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES)
    violation("there is no permission, which can now fail an unrelated call of the program's");
  if (access != CUPTI_SUCCESS) return access;
  if (counters_in_use(*context.device)) return refuse(CUPTI_ERROR_HARDWARE_BUSY);
  immortal<PcSamplers>()[context.uid] = std::make_unique<PcSampler>(context);
  register_teardown("PC sampling");
  return CUPTI_SUCCESS;
}

PC_SAMPLING_API(GetNumStallReasons, CUpti_PCSamplingGetNumStallReasonsParams) {
  enabled_pc_sampler(p.ctx);
  *p.numStallReasons = has(Fault::no_stall_reasons) ? 0 : stall_reasons().size();
  return CUPTI_SUCCESS;
}

PC_SAMPLING_API(GetStallReasons, CUpti_PCSamplingGetStallReasonsParams) {
  enabled_pc_sampler(p.ctx);
  if (p.numStallReasons != stall_reasons().size()) return CUPTI_ERROR_INVALID_PARAMETER;
  size_t i = 0;
  for (const auto& [index, name] : stall_reasons()) {
    p.stallReasonIndex[i] = index;
    std::fill_n(p.stallReasons[i], CUPTI_STALL_REASON_STRING_SIZE, 0);
    name.copy(p.stallReasons[i++], name.size());
  }
  return CUPTI_SUCCESS;
}

// A refused attribute shows only in its own status.
PC_SAMPLING_API(SetConfigurationAttribute, CUpti_PCSamplingConfigurationInfoParams) {
  PcSampler& sampler = enabled_pc_sampler(p.ctx);
  for (size_t i = 0; i < p.numAttributes; ++i)
    p.pPCSamplingConfigurationInfo[i].attributeStatus = sampler.set(p.pPCSamplingConfigurationInfo[i]);
  return CUPTI_SUCCESS;
}

PC_SAMPLING_API(GetConfigurationAttribute, CUpti_PCSamplingConfigurationInfoParams) {
  const PcSampler& sampler = enabled_pc_sampler(p.ctx);
  for (size_t i = 0; i < p.numAttributes; ++i) {
    CUpti_PCSamplingConfigurationInfo& attribute = p.pPCSamplingConfigurationInfo[i];
    if (attribute.attributeType != CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD)
      bad_setup("of PC sampling's attributes, only reading the period is simulated");
    attribute.attributeStatus = CUPTI_SUCCESS;
    attribute.attributeData.samplingPeriodData.samplingPeriod = sampler.period();
  }
  return CUPTI_SUCCESS;
}

PC_SAMPLING_API(Start, CUpti_PCSamplingStartParams) { return enabled_pc_sampler(p.ctx).start(); }
PC_SAMPLING_API(Stop, CUpti_PCSamplingStopParams) { return enabled_pc_sampler(p.ctx).stop(); }

PC_SAMPLING_API(GetData, CUpti_PCSamplingGetDataParams) {
  PcSampler& sampler = enabled_pc_sampler(p.ctx);
  register_teardown("PC sampling's decoder");
  return sampler.get_data(*static_cast<CUpti_PCSamplingData*>(p.pcSamplingData));
}

PC_SAMPLING_API(Disable, CUpti_PCSamplingDisableParams) {
  enabled_pc_sampler(p.ctx).disable();
  immortal<PcSamplers>().erase(live_context(p.ctx)->uid);
  return CUPTI_SUCCESS;
}

}  // namespace sim
