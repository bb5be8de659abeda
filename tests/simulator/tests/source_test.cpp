// The rules of PC sampling, SASS metrics and modules' callbacks.
#include <cupti_pcsampling.h>
#include <cupti_sass_metrics.h>

#include "client.hpp"

namespace client {
namespace {

struct PcData {
  PcData() {
    record.stallReasonCount = reasons.size();
    record.stallReason = reasons.data();
    data.size = sizeof data;
    data.collectNumPcs = 1;
    data.pPcData = &record;
  }
  std::array<CUpti_PCSamplingStallReason, 8> reasons{};
  CUpti_PCSamplingPCData record{};
  CUpti_PCSamplingData data{};
};

/// An enabled and configured sampler. Its calls give CUPTI's result.
struct PcSampling {
  explicit PcSampling(const Gpu& gpu) : context(gpu.context) {
    OK(call(cuptiPCSamplingEnable));
    std::array<CUpti_PCSamplingConfigurationInfo, 2> attributes{};
    attributes[0].attributeType = CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_ENABLE_START_STOP_CONTROL;
    attributes[0].attributeData.enableStartStopControlData = {1};
    attributes[1].attributeType = CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER;
    attributes[1].attributeData.samplingDataBufferData = {&kept.data};
    CUpti_PCSamplingConfigurationInfoParams params{sizeof params, nullptr, context, 2, attributes.data()};
    OK(cuptiPCSamplingSetConfigurationAttribute(&params));
  }
  template <class Params>
  CUptiResult call(CUptiResult (*function)(Params*)) const {
    Params params{sizeof params, nullptr, context};
    return function(&params);
  }
  CUptiResult read_into(PcData& buffer) const {
    CUpti_PCSamplingGetDataParams params{sizeof params, nullptr, context, &buffer.data};
    return cuptiPCSamplingGetData(&params);
  }

  CUcontext context;
  PcData kept, own;
};

void check_sampling_rule(const std::string& rule,
                         const std::function<void(Gpu&, PcSampling&, bool)>& program) {
  check_rule(rule, [&](bool misuse) {
    Gpu gpu;
    PcSampling sampling(gpu);
    OK(sampling.call(cuptiPCSamplingStart));
    program(gpu, sampling, misuse);
  });
}

TEST_CASE("PC sampling is stopped only once the work has ended") {
  check_sampling_rule("may still be running", [](Gpu& gpu, PcSampling& sampling, bool misuse) {
    gpu.launch(100);
    if (!misuse) OK(cuCtxSynchronize());
    OK(sampling.call(cuptiPCSamplingStop));
  });
}

TEST_CASE("PC samples are read while stopped, into a second buffer, after each Stop") {
  check_sampling_rule("discards samples", [](Gpu&, PcSampling& sampling, bool misuse) {
    if (!misuse) OK(sampling.call(cuptiPCSamplingStop));
    OK(sampling.read_into(sampling.own));
  });
  check_sampling_rule("needs another", [](Gpu&, PcSampling& sampling, bool misuse) {
    OK(sampling.call(cuptiPCSamplingStop));
    OK(sampling.read_into(misuse ? sampling.kept : sampling.own));
  });
  check_sampling_rule("GetData is due", [](Gpu&, PcSampling& sampling, bool misuse) {
    OK(sampling.call(cuptiPCSamplingStop));
    if (!misuse) OK(sampling.read_into(sampling.own));
    OK(sampling.call(cuptiPCSamplingStart));
  });
}

TEST_CASE("PC sampling is disabled while stopped") {
  check_sampling_rule("sampling is started", [](Gpu&, PcSampling& sampling, bool misuse) {
    if (!misuse) OK(sampling.call(cuptiPCSamplingStop));
    OK(sampling.call(cuptiPCSamplingDisable));
  });
}

TEST_CASE("SASS metrics need a config before Enable") {
  check_rule("SetConfig has not succeeded", [](bool misuse) {
    const Gpu gpu;
    auto config = PARAMS(CUpti_SassMetricsSetConfig_Params);
    if (!misuse) OK(cuptiSassMetricsSetConfig(&config));
    auto params = PARAMS(CUpti_SassMetricsEnable_Params);
    OK(cuptiSassMetricsEnable(&params));
  });
}

TEST_CASE("a module's callback may not ask CUPTI for the CRC") {
  check_rule("module's callback", [](bool misuse) {
    subscribe([misuse](CUpti_CallbackDomain domain, uint32_t id, const void*) {
      const auto chosen = misuse ? CUPTI_CBID_RESOURCE_MODULE_LOADED : CUPTI_CBID_RESOURCE_CONTEXT_CREATED;
      CUpti_GetCubinCrcParams params{};
      if (domain == CUPTI_CB_DOMAIN_RESOURCE && id == chosen) cuptiGetCubinCrc(&params);
    });
    const Gpu gpu;
  });
}

TEST_CASE("sampling a kernel whose code is compressed names nvcc's flag") {
  const Outcome outcome = outcome_of([] {
    // A fatbin's header, and one entry of 64 bytes with 8 more that are no ELF file.
    const std::array<uint32_t, 22> fatbin{0xBA55ED50, 0x00100001, 72, 0, 0x01010002, 64, 8};
    Gpu gpu;
    OK(cuModuleLoadData(&gpu.module, fatbin.data()));
    const PcSampling sampling(gpu);
    OK(sampling.call(cuptiPCSamplingStart));
    gpu.launch(1);
  });
  CHECK(outcome.status == 87);
  CHECK(outcome.errors.c_str() == doctest::Contains("-no-compress"));
}

}  // namespace
}  // namespace client
