#pragma once

#include "collect/counter_collector.hpp"
#include "collect/range_lane.hpp"

namespace kprof::collect {

/// `ranges` mode. Each GPU is measured by itself.
class RangeCollector : public CounterCollector {
 public:
  RangeCollector(Services& services, RangeOptions options)
      : services_(services), options_(std::move(options)) {}

  void check(Context& context) override { lane(context).check(context); }
  void probe(Context& context) override { lane(context).probe(context); }
  void open(const std::shared_ptr<BoundRange>& range) override { lane(*range->context).open(range); }
  void close(const std::shared_ptr<BoundRange>& range) override { lane(*range->context).close(*range); }

  void before(Work& /*work*/) override {}
  void after(Work& work, bool succeeded) override { lane(*work.context).note(work, succeeded); }

  void flush() override;
  std::vector<Record::Data> unfinished() override;
  void release(Context& context) override { lane(context).release(&context); }

  void clear_for_measurement(Context& context, bool may_enable_again) {
    lane(context).clear_for_measurement(context, may_enable_again);
  }
  /// Turns the counters off on every GPU for as long as the turn lasts. Null if some GPU's range stays open.
  Turns::Turn make_way_for_tracing();

 private:
  RangeLane& lane(const Context& context) { return lanes_.at(context, services_, turns_, options_); }

  Services& services_;
  const RangeOptions options_;
  Turns turns_;
  PerDevice<RangeLane> lanes_;
};

}  // namespace kprof::collect
