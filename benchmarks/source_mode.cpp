// What source mode keeps: of modules that no selected kernel uses, and of a kernel's many launches.
#include "collect/source/cubins.hpp"
#include "figures.hpp"
#include "kprof/kprof.hpp"
#include "nvidia/device/probe_kernel.hpp"
#include "nvidia/driver.hpp"
#include "simulator/control.hpp"

using namespace kprof;

namespace {

void print_many_launches() {
  Session session(Options().mode(Mode::source));
  const nvidia::ProbeKernel kernel;
  const auto launch = [&](int count) {
    for (int i = 0; i < count; ++i) kernel.launch(1000);
  };
  launch(100);
  const double before = figures::resident_megabytes();
  launch(10'000);
  figures::print_ratio("Memory added by 10,000 sampled launches of one kernel, against the target",
                       {figures::resident_megabytes() - before, 1}, "MB", 1);
  figures::print_none("Records of those launches beyond the first", session.report().records().size() - 1);
}

// A gigabyte of modules loads, and then a kernel is looked up that is in none of them.
void print_unused_modules() {
  constexpr double limit_megabytes = (256 << 20) / 1e6;
  collect::Cubins cubins;
  std::string cubin(5'000'000, 'x');
  const double before = figures::resident_megabytes();
  for (std::uint32_t module = 0; module < 200; ++module) {
    cubin.replace(0, 8, std::to_string(10'000'000 + module));
    cubins.hear({nvidia::ModuleEvent::Type::loaded, {nullptr, module}, cubin});
  }
  cubins.find({"selected_kernel", 0}, true, 0);
  figures::print_none("Modules parsed, of 200 that no selected kernel uses", cubins.parsed_count());
  figures::print_ratio("Memory added by those modules, of 5 MB each, against the limit of 256 MiB",
                       {figures::resident_megabytes() - before, limit_megabytes}, "MB", 1.05);
}

}  // namespace

int main() {
  simulator::record_events(false);
  nvidia::initialise_driver();
  const nvidia::ScopedContext current(nvidia::retain_primary_context(0));
  print_many_launches();
  print_unused_modules();
}
