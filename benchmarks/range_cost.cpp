// What one range costs the host in `ranges` mode with a journal: in time, in bytes cleared and in memory.
#include <cuda.h>
#include <nvperf_host.h>

#include <iterator>

#include "base/text/settings.hpp"
#include "figures.hpp"
#include "kprof/kprof.hpp"
#include "metrics/resolve.hpp"
#include "nvidia/call.hpp"
#include "nvidia/counters/combiner_abi.hpp"
#include "nvidia/counters/nvperf.hpp"
#include "nvidia/device/probe_kernel.hpp"
#include "simulator/control.hpp"

using namespace kprof;

namespace {

constexpr double row_bytes = 103'500;  // of `overview` on GH100

// Has NVIDIA's library lay out an empty image with the counters of a real one, and at least this many bytes.
class RealClearing {
 public:
  RealClearing(const nvidia::Bytes& source, double bytes) : source_(source) {
    nvidia::initialise_nvperf();
    auto extract = KPROF_PARAMS(NVPW_CounterData_ExtractCounterDataPrefix_Params, counterDataPrefixSize);
    extract.pCounterDataSrc = source.data();
    extract.counterDataSrcSize = source.size();
    KPROF_NVPERF(NVPW_CounterData_ExtractCounterDataPrefix)(&extract);
    prefix_.resize(extract.counterDataPrefixSize);
    extract.pCounterDataPrefix = prefix_.data();
    KPROF_NVPERF(NVPW_CounterData_ExtractCounterDataPrefix)(&extract);
    while (static_cast<double>(image_.size()) < bytes) {
      ++rows_;
      auto size = described(
          KPROF_PARAMS(NVPW_CounterData_CalculateCounterDataImageCopySize_Params, copyDataImageCounterSize));
      KPROF_NVPERF(NVPW_CounterData_CalculateCounterDataImageCopySize)(&size);
      image_.resize(size.copyDataImageCounterSize);
    }
  }

  void operator()() {
    auto copy =
        described(KPROF_PARAMS(NVPW_CounterData_InitializeCounterDataImageCopy_Params, pCounterDataDst));
    copy.pCounterDataDst = image_.data();
    KPROF_NVPERF(NVPW_CounterData_InitializeCounterDataImageCopy)(&copy);
  }

 private:
  template <class Params>
  Params described(Params params) {
    params.pCounterDataPrefix = prefix_.data();
    params.counterDataPrefixSize = prefix_.size();
    params.maxNumRanges = params.maxNumRangeTreeNodes = rows_;
    params.maxRangeNameLength = 16;
    params.pCounterDataSrc = source_.data();
    return params;
  }

  const nvidia::Bytes& source_;
  nvidia::Bytes prefix_;
  nvidia::Bytes image_;
  std::uint32_t rows_ = 0;
};

struct Cleared {
  double bytes = 0;
  double largest = 0;
};

template <class Action>
Cleared cleared_by(Action action) {
  simulator::record_events(true);
  simulator::clear_events();
  action();
  simulator::record_events(false);
  Cleared all;
  for (const auto& event : simulator::events("clear")) {
    all.bytes += std::stod(event.detail);
    all.largest = std::max(all.largest, std::stod(event.detail));
  }
  return all;
}

}  // namespace

int main() {
  const std::string output =
      text::variable("TMPDIR").value_or("/tmp") + "/kprof-bench-" + std::to_string(getpid()) + ".json";
  nvidia::initialise_driver();
  const nvidia::ScopedContext current(nvidia::retain_primary_context(0));
  const nvidia::ProbeKernel kernel;
  const auto ranges = [&](int count) {
    for (int i = 0; i < count; ++i) {
      const Range range("attn");
      kernel.launch(8);
    }
  };

  {
    Session session(Options().output(output).read_each_range());
    const Cleared cleared = cleared_by([&] { ranges(10'000); });
    figures::print_ratio("Bytes cleared for each of 10,000 ranges, against one row",
                         {cleared.bytes / 10'000 / 1000, row_bytes / 1000}, "kB", 4);

    // The simulator's own evaluating and clearing stay in the figure, and NVIDIA's are added to them.
    if (const auto corpus = text::variable("KPROF_CORPUS")) {
      std::ifstream file(*corpus + "/counter-images/ga107_vector_add_1.counterdata", std::ios::binary);
      const nvidia::Bytes image(std::istreambuf_iterator<char>(file), {});
      const auto config = metrics::resolve(MetricSet::overview(), "GA107")->all;
      std::vector<double> numbers(config->metrics().size());
      RealClearing clear(image, cleared.largest);
      const auto evaluate = [&] { config->evaluate(image, 0, numbers.data()); };
      const auto all_work = [&] {
        ranges(1);
        evaluate();
        clear();
      };
      const auto [ours, theirs] = figures::side_by_side(200, all_work, evaluate);
      figures::print_ratio("All host work for one range, against cuptiProfilerHostEvaluateToGpuValues",
                           {ours / 1000, theirs / 1000}, "us", 6);
    }
  }

  simulator::set_fault("slow_start");
  const auto start = std::chrono::steady_clock::now();
  const Cleared in_batches = cleared_by([&] {
    const Session session(Options().output(output));
    ranges(5000);
  });
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  figures::print_ratio("5,000 ranges where Start takes 20 ms, against the target", {seconds.count(), 10}, "s",
                       1);
  figures::print_ratio("The largest image of that run, against the target", {in_batches.largest / 1e6, 8},
                       "MB", 1);
  unlink(output.c_str());
}
