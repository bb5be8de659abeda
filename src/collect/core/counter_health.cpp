#include "collect/core/counter_health.hpp"

namespace kprof::collect {

void CounterHealth::note_record(bool has_warps) {
  {
    const base::Lock lock(mutex_);
    works_ = works_ || has_warps;
    if (works_ || ++records_without_warps_ != 3) return;
  }
  fail({"counters_not_working", "the counters saw no warps in the first three records that launched kernels",
        "Run `kprof doctor`, which tries each mode on this GPU with this CUPTI."});
}

void CounterHealth::fail(Diagnostic cause) {
  const base::Lock lock(mutex_);
  if (failed_) return;
  cause_ = std::move(cause);
  failed_.store(true, std::memory_order_release);
}

}  // namespace kprof::collect
