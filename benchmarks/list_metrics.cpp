// `kprof metrics --chip gh100` against a bare CUPTI program that prints each metric's name, unit and
// description, as whole processes.
#include <cstdlib>

#include "commands.hpp"
#include "figures.hpp"
#include "nvidia/counters/host_object.hpp"

using namespace kprof;

namespace {

// HostObject makes one CUPTI call for each of its own, and adds nothing.
void list_with_cupti() {
  using nvidia::MetricType;
  nvidia::HostObject host("GH100", nvidia::CounterApi::range_profiler, {});
  // CUPTI 12 describes a metric only by a full name.
  for (const auto& [type, suffix] :
       {std::pair(MetricType::counter, ".sum"), std::pair(MetricType::ratio, ".ratio"),
        std::pair(MetricType::throughput, ".avg.pct_of_peak_sustained_elapsed")}) {
    for (const std::string& name : host.base_metrics(type)) {
      const nvidia::MetricProperties properties = host.properties(name + suffix);
      std::cout << name << ' ' << properties.unit << ' ' << properties.description << '\n';
    }
  }
}

void compare() {
  unsetenv("KPROF_CUPTI_LIBRARY");  // both sides call NVIDIA's CUPTI itself, not through the simulator
  const commands::ScratchFile our_list("ours.txt");
  const commands::ScratchFile bare_list("bare.txt");
  const auto [ours, bare] = figures::side_by_side(
      1,
      [&] {
        commands::run({commands::kprof(), "metrics", "--chip", "gh100"}, our_list);
      },
      [&] {
        commands::run({commands::this_program(), "--bare"}, bare_list);
      });
  for (const auto* list : {&our_list, &bare_list}) {
    if (list->count("\n") < 2000 || list->count("dram__bytes_read") == 0)
      throw std::runtime_error("one side did not list GH100's metrics");
  }
  figures::print_ratio("kprof metrics --chip gh100, against bare CUPTI", {ours / 1e6, bare / 1e6}, "ms", 1.5);
}

}  // namespace

int main(int argc, char** /*argv*/) try {
  argc > 1 ? list_with_cupti() : compare();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
