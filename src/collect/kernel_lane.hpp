#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "collect/counter_unit.hpp"
#include "collect/workload.hpp"

namespace kprof::collect {

/// `kernels` mode on one GPU. A selected launch has its context to itself from its call's entry to its exit:
///
///     entry: Start        exit: Stop, Decode, evaluate
///
/// CUPTI replays the kernel in between, and saves and restores memory around each pass.
class KernelLane {
 public:
  KernelLane(Services& services, const MetricSet& metrics, std::size_t capacity)
      : services_(services), capacity_(capacity), unit_(services.recorder, metrics, "kernel_time") {}

  void check(Context& context);
  void probe(Context& context);
  void open(const BoundRange& range);
  void close(const BoundRange& range);
  void before(Work& work);
  void after(Work& work, bool succeeded);
  void release(Context& context);

 private:
  /// A range's selected launches.
  struct Sum {
    Workload workload;
    std::optional<Total> total;
    Verdict verdict;
  };

  /// The watch covers the launch's own call, because that is where CUPTI waits for the kernel.
  struct Solo {
    Solo(Services& services, Context& context, const std::string& name)
        : boundary(services, context, name), watch(services.watchdog, name) {}

    Boundary boundary;
    Watchdog::Watch watch;
  };

  nvidia::RangeProfiler& ready(Context& context);
  Reading read_launch(const Work& work, bool succeeded, double expected_warps);
  Reading read_graph(const Work& work, std::size_t rows, std::size_t dropped);
  void add_to_ranges(const Work& work, const Reading& reading, std::size_t row);
  std::optional<nvidia::KernelAttributes> attributes_of(const Work& work);
  void record(const Work& work, bool succeeded, Reading reading,
              const std::optional<nvidia::KernelAttributes>& attributes);

  Services& services_;
  const std::size_t capacity_;

  std::mutex mutex_;  // held, like solo_, through a profiled launch; guards the rest
  std::optional<Solo> solo_;
  CounterUnit unit_;
  std::shared_ptr<const Reader> reader_;
  std::map<const BoundRange*, Sum> sums_;
};

}  // namespace kprof::collect
