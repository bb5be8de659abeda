#include "nvidia/counters/counter_image.hpp"

#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>

#include <cstdlib>

#include "base/mutex.hpp"
#include "nvidia/call.hpp"
#include "nvidia/counters/host_object.hpp"

namespace kprof::nvidia {
namespace {

std::vector<const char*> name_pointers(const std::vector<std::string>& names) {
  std::vector<const char*> pointers;
  pointers.reserve(names.size());
  for (const auto& name : names) pointers.push_back(name.c_str());
  return pointers;
}

}  // namespace

std::vector<std::string> range_names(const Bytes& image) {
  auto info = KPROF_PARAMS(CUpti_RangeProfiler_GetCounterDataInfo_Params, numTotalRanges);
  info.pCounterDataImage = image.data();
  info.counterDataImageSize = image.size();
  KPROF_CUPTI(cuptiRangeProfilerGetCounterDataInfo)(&info);

  std::vector<std::string> names;
  names.reserve(info.numTotalRanges);
  for (std::size_t index = 0; index < info.numTotalRanges; ++index) {
    auto range = KPROF_PARAMS(CUpti_Profiler_Host_GetRangeName_Params, pRangeName);
    range.pCounterDataImage = image.data();
    range.counterDataImageSize = image.size();
    range.rangeIndex = index;
    range.delimiter = "/";
    KPROF_CUPTI(cuptiProfilerHostGetRangeName)(&range);
    names.emplace_back(range.pRangeName != nullptr ? range.pRangeName : "");
    std::free(const_cast<char*>(range.pRangeName));
  }
  return names;
}

int count_passes(const std::string& chip, const std::vector<std::string>& metrics, CounterApi api,
                 const Bytes& availability) {
  HostObject host(chip, api, availability);
  const int passes = passes_of(host.config_image(name_pointers(metrics).data(), metrics.size()));
  host.close();
  return passes;
}

struct CounterConfig::State {
  State(const std::string& chip, std::vector<std::string> names, CounterApi api, const Bytes& availability)
      : metrics(std::move(names)),
        pointers(name_pointers(metrics)),
        host(chip, api, availability),
        image(host.config_image(pointers.data(), pointers.size())),
        passes(passes_of(image)) {}

  std::vector<std::string> metrics;
  std::vector<const char*> pointers;
  base::Mutex host_mutex{base::Rank::metric_host};
  HostObject host;
  Bytes image;
  int passes;
};

CounterConfig::CounterConfig(const std::string& chip, std::vector<std::string> metrics, CounterApi api,
                             const Bytes& availability)
    : state_(std::make_unique<State>(chip, std::move(metrics), api, availability)) {}

CounterConfig::~CounterConfig() = default;

const std::vector<std::string>& CounterConfig::metrics() const { return state_->metrics; }
const char** CounterConfig::metric_pointers() const { return state_->pointers.data(); }
const Bytes& CounterConfig::image() const { return state_->image; }
int CounterConfig::passes() const { return state_->passes; }

void CounterConfig::evaluate(const Bytes& counters, std::size_t index, double* numbers) const {
  const base::Lock lock(state_->host_mutex);
  state_->host.evaluate(counters, index, state_->pointers.data(), state_->pointers.size(), numbers);
}

}  // namespace kprof::nvidia
