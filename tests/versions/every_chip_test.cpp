#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <ostream>
#include <string>

#include "kprof/metric_set.hpp"

namespace {

// Tegra (GA10B, GB20C, ...) has no DRAM counters, and one pass of Volta or Turing cannot hold all of
// overview. One pass of GR100 lacks room only for the tensor cores.
bool may_be_dropped(const std::string& set, const std::string& chip, const kprof::Plan::Dropped& dropped) {
  if (chip.back() > '9') return dropped.name.rfind("dram_", 0) == 0;
  if (chip == "GR100") return set == "overview" && dropped.name == "tensor_activity";
  return set == "overview" && (chip.rfind("GV", 0) == 0 || chip.rfind("TU", 0) == 0) &&
         dropped.reason.find("no room") != std::string::npos;
}

}  // namespace

TEST_CASE("every set resolves on every chip that CUPTI lists") {
  auto chips = kprof::list_chips();
  REQUIRE(chips.size() >= 19);
  // To save time, tests/versions/run names a chip that only the newest CUPTI has.
  if (const char* only = std::getenv("ONLY_CHIP")) chips = {only};
  for (const std::string& chip : chips) {
    for (const std::string set : {"overview", "basic", "memory", "compute", "stalls", "roofline", "full"}) {
      INFO(set, " on ", chip);
      const kprof::Plan plan = kprof::MetricSet(set).plan(chip);
      CHECK((set == "overview" ? plan.passes == 1 : plan.passes >= 1));
      CHECK(plan.metrics.size() >= 10);
      CHECK(std::count(plan.one_pass.begin(), plan.one_pass.end(), "sm__warps_launched.sum") == 1);
      for (const auto& dropped : plan.dropped)
        CHECK_MESSAGE(may_be_dropped(set, chip, dropped), dropped.name);
    }
  }
}
