// The passes of each built-in set, against the same metrics handed to CUPTI in alphabetical order.
#include <algorithm>
#include <iostream>

#include "base/text/strings.hpp"
#include "metrics/resolve.hpp"
#include "model/metric_sets.hpp"

namespace {

void compare_orders(const std::string& set, const std::string& chip) {
  const auto resolved = kprof::metrics::resolve(kprof::MetricSet(set), chip);
  const int ours = resolved->all->passes();
  auto sorted = resolved->all->metrics();
  std::sort(sorted.begin(), sorted.end());
  const int theirs = kprof::nvidia::count_passes(chip, sorted, kprof::nvidia::CounterApi::range_profiler);
  const bool overview = set == "overview";
  std::cout << "passes of " << set << " on " << chip << " | " << ours << " | " << theirs
            << " in alphabetical order | " << kprof::text::fixed(static_cast<double>(ours) / theirs, 2)
            << "x | " << (overview ? "1 pass" : "never more") << " | "
            << (ours <= (overview ? 1 : theirs) ? "met" : "missed") << '\n';
}

}  // namespace

int main() {
  try {
    for (const auto& set : kprof::model::set_names()) {
      for (const char* chip : {"GA100", "AD102", "GH100", "GB202"}) compare_orders(set, chip);
    }
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
