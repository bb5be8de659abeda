#include <map>
#include <set>

#include "support/named_kernels.hpp"
#include "timeline_scenario.hpp"

using namespace kprof;
using namespace scenario;

TEST_CASE("a training step on an A100 plays back whole [playback=a100_training_timeline.json]") {
  NamedKernels driver;
  Session session(timeline_options());
  {
    const Range step("step");
    std::map<std::uint32_t, CUstream> streams;
    for (const auto& launch : simulator::recorded_launches()) {
      CUstream& stream = streams[launch.stream];
      if (stream == nullptr) stream = driver.new_stream();
      driver.launch(driver.function(launch.name), launch.grid, launch.block, stream);
    }
  }
  const Report report = session.report();
  CHECK(report.diagnostics().empty());
  const auto kernels = of_kind(report, Kind::kernel);
  CHECK(kernels.size() == 6080);

  std::set<std::uint32_t> streams;
  std::map<std::int64_t, int> changes;
  int nccl = 0;
  for (const Record& kernel : kernels) {
    streams.insert(launch_of(kernel).stream);
    ++changes[span_of(kernel).start];
    --changes[span_of(kernel).end];
    nccl += kernel.name().rfind("nccl", 0) == 0 ? 1 : 0;
  }
  CHECK(streams.size() == 5);
  CHECK(nccl == 80);

  std::int64_t busy = 0;
  std::vector<Span> crowded;
  int running = 0;
  for (auto at = changes.begin(), next = std::next(at); next != changes.end(); at = next++) {
    running += at->second;
    if (running >= 1) busy += next->first - at->first;
    if (running >= 2) crowded.push_back({at->first, next->first});
  }
  std::int64_t overlap = 0;
  for (const Span span : crowded) overlap += span.end - span.start;
  CHECK(report.at("step")["elapsed"] == 1'227'177'000);
  CHECK(busy == 396'315'000);
  CHECK(overlap == 5'130'000);

  const auto wrongly_marked = [&](const Record& kernel) {
    const Span own = span_of(kernel);
    const auto meets = [&](Span span) {
      return std::max(span.start, own.start) < std::min(span.end, own.end);
    };
    return kernel.has(Mark::overlapped) != std::any_of(crowded.begin(), crowded.end(), meets);
  };
  CHECK(std::count_if(kernels.begin(), kernels.end(), wrongly_marked) == 0);
}
