#pragma once

#include "collect/counter_collector.hpp"
#include "collect/kernel_lane.hpp"
#include "collect/progress.hpp"

namespace kprof::collect {

/// `kernels` mode. Each GPU is measured by itself.
class KernelCollector : public CounterCollector {
 public:
  KernelCollector(Services& services, const MetricSet& metrics, bool graphs)
      : services_(services), metrics_(metrics), capacity_(graphs ? 256 : 4) {}

  void check(Context& context) override { lane(context).check(context); }
  void probe(Context& context) override { lane(context).probe(context); }
  void open(const std::shared_ptr<BoundRange>& range) override { lane(*range->context).open(*range); }
  void close(const std::shared_ptr<BoundRange>& range) override { lane(*range->context).close(*range); }

  void before(Work& work) override { lane(*work.context).before(work); }
  void after(Work& work, bool succeeded) override {
    lane(*work.context).after(work, succeeded);
    progress_.advance();
  }

  void interrupt() override {
    for (KernelLane* each : lanes_.all()) each->interrupt();
  }
  void flush() override { progress_.clear(); }
  void release(Context& context) override { lane(context).release(context); }
  void finish() override { progress_.clear(); }

 private:
  KernelLane& lane(const Context& context) { return lanes_.at(context, services_, metrics_, capacity_); }

  Services& services_;
  const MetricSet metrics_;
  // The image is cleared after every launch, so it is only as large as a graph makes it necessary. Spare rows
  // show when CUPTI returns more than it should.
  const std::size_t capacity_;
  PerDevice<KernelLane> lanes_;
  Progress progress_;
};

}  // namespace kprof::collect
