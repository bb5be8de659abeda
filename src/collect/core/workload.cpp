#include "collect/core/workload.hpp"

#include "base/text/strings.hpp"
#include "model/launch_key.hpp"

namespace kprof::collect {

void Workload::add(const Work& work, bool succeeded, double expected_warps) {
  const nvidia::WorkCall& call = work.call;
  if (call.kind == Kind::copy || call.kind == Kind::memset) {
    transfers += succeeded ? 1 : 0;
    return;
  }
  signature +=
      model::hash_shape(text::mix_hash(work.kernel_hash + (succeeded ? 1 : 2), call.dynamic_shared_memory),
                        call.grid, call.block);
  if (!succeeded) {
    ++failures;
    return;
  }
  ++launches;
  warps += expected_warps;
  if (work.kernel) kernels.add(work.kernel, call.grid, call.block);
}

void Workload::add(const Workload& other) {
  kernels.add(other.kernels);
  launches += other.launches;
  transfers += other.transfers;
  failures += other.failures;
  warps += other.warps;
  signature += other.signature;
}

double expected_warps(const Work& work, bool clustered) {
  // From Blackwell on, a running cluster may cancel one that has not started and do its work.
  const bool may_cancel = clustered && work.context->device.compute_major >= 10;
  if (work.call.kind != Kind::kernel || !work.call.shape_known || may_cancel) return 0;
  const std::uint64_t warps_per_block = (work.call.block.size() + 31) / 32;
  return static_cast<double>(work.call.grid.size()) * static_cast<double>(warps_per_block);
}

}  // namespace kprof::collect
