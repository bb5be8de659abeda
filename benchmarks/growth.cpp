// How the cost of ranges grows with their depth, and memory with their names and grids.
#include <list>

#include "figures.hpp"
#include "kprof/kprof.hpp"
#include "nvidia/device/probe_kernel.hpp"
#include "nvidia/driver.hpp"
#include "simulator/control.hpp"

using namespace kprof;

namespace {

void nest(int depth, const nvidia::ProbeKernel& kernel) {
  if (depth == 0) return;
  const Range range("level");
  kernel.launch(1);
  nest(depth - 1, kernel);
}

void print_depth(const std::string& what, const Options& options, const nvidia::ProbeKernel& kernel) {
  Session session(options);
  const auto nest_and_read = [&](int depth) {
    nest(depth, kernel);
    session.take_report();
  };
  const auto [deep, shallow] = figures::side_by_side(
      3, [&] { nest_and_read(250); }, [&] { nest_and_read(25); });
  figures::print_ratio(what + " nested 250 deep with a launch in each, against 25",
                       {deep / 1e6, shallow / 1e6}, "ms", 12);
}

void print_unselected_at_depth() {
  const Session session(Options().ranges("never"));
  const auto one_range = [] { const Range range("leaf"); };
  std::list<Range> outer;
  const auto at_depth = [&](std::size_t depth) {
    while (outer.size() + 1 < depth) outer.emplace_back("outer");
    while (outer.size() + 1 > depth) outer.pop_back();
    for (int i = 0; i < 10'000; ++i) one_range();
  };
  const auto [deep, shallow] = figures::side_by_side(
      1, [&] { at_depth(24); }, [&] { at_depth(1); });
  figures::print_ratio("An unselected range at depth 24, against depth 1", {deep / 10'000, shallow / 10'000},
                       "ns", 1.5);
}

template <class Step>
void print_memory(const std::string& what, const Options& options, Step step) {
  const Session session(options);
  step(0);
  const double before = figures::resident_megabytes();
  for (std::uint32_t i = 1; i < 10'000'000; ++i) step(i);
  figures::print_ratio("Memory added by ten million " + what + ", against the target",
                       {figures::resident_megabytes() - before, 20}, "MB", 1);
}

}  // namespace

int main() {
  simulator::record_events(false);
  nvidia::initialise_driver();
  const nvidia::ScopedContext current(nvidia::retain_primary_context(0));
  const nvidia::ProbeKernel kernel;

  // Memory comes first, since what a later step frees would hide its growth.
  print_memory("ranges of distinct names that `skip` leaves out, each with a launch of another grid",
               Options().mode(Mode::kernels).ranges(RangeFilter().skip(1)), [&](std::uint32_t i) {
                 const Range range("request " + std::to_string(i));
                 kernel.launch(1 + i);
               });
  print_memory("ranges of distinct names that a name leaves out", Options().ranges("never"),
               [](std::uint32_t i) { const Range range("request " + std::to_string(i)); });

  print_unselected_at_depth();
  print_depth("Unselected ranges", Options().ranges("never"), kernel);
  print_depth("Ranges in ranges mode", Options(), kernel);
  print_depth("Ranges in kernels mode", Options().mode(Mode::kernels), kernel);
  print_depth("Ranges in timeline mode", Options().mode(Mode::timeline).sample_interval({}), kernel);
}
