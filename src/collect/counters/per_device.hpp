#pragma once

#include <map>
#include <vector>

#include "collect/core/boundary.hpp"

namespace kprof::collect {

/// A collector that measures each GPU by itself, with one `Profiler` that is made on the GPU's first use.
template <class Profiler>
class PerDeviceCollector final : public Collector {
 public:
  PerDeviceCollector(Services& services, typename Profiler::Options options)
      : services_(services), options_(std::move(options)) {}

  [[nodiscard]] const CollectorTraits& traits() const override { return Profiler::traits; }
  void check(Context& context) override { of(context).check(context); }
  void try_out(Context& context) override { of(context).try_out(context); }
  void prepare_measurement(Context& context, bool may_enable_again) override {
    of(context).prepare_measurement(context, may_enable_again);
  }
  void give_back_counters() override {
    for (Profiler* each : all()) each->release(nullptr);
  }

  void open(const std::shared_ptr<BoundRange>& range) override { of(*range->context).open(range); }
  void close(const std::shared_ptr<BoundRange>& range) override { of(*range->context).close(*range); }
  void before(Work& work) override { of(*work.context).before(work); }
  void after(Work& work, bool succeeded) override { of(*work.context).after(work, succeeded); }

  void flush() override {
    for (Profiler* each : all()) each->flush();
  }
  std::vector<Record::Data> unfinished() override {
    std::vector<Record::Data> records;
    for (Profiler* each : all()) {
      for (Record::Data& record : each->unfinished()) records.push_back(std::move(record));
    }
    return records;
  }
  void release(Context& context) override { of(context).release(&context); }
  void interrupt() override {
    for (Profiler* each : all()) each->interrupt();
  }

 private:
  Profiler& of(const Context& context) {
    const base::Lock lock(mutex_);
    return profilers_.try_emplace(context.device.index, services_, options_).first->second;
  }
  std::vector<Profiler*> all() {
    const base::Lock lock(mutex_);
    std::vector<Profiler*> profilers;
    for (auto& entry : profilers_) profilers.push_back(&entry.second);
    return profilers;
  }

  Services& services_;
  const typename Profiler::Options options_;
  base::Mutex mutex_;
  std::map<int, Profiler> profilers_ KPROF_GUARDED_BY(mutex_);
};

}  // namespace kprof::collect
