#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "kprof/error.hpp"
#include "kprof/filter.hpp"

// Saying why a filter picked nothing.
namespace kprof::select {

/// The step of a kernel filter that left a launch out, in the order in which they are taken.
enum class Step : std::uint8_t {
  skip_before_match,
  graphs,
  name,
  exclude,
  nccl,
  inside,
  device,
  stream,
  min_grid_size,
  where,
  invocations,
  skip_and_count,
  selected,
};

constexpr std::size_t step_count = static_cast<std::size_t>(Step::selected) + 1;

/// How many launches ended at each step.
struct StepTally {
  std::array<std::uint64_t, step_count> launches{};

  std::uint64_t operator[](Step step) const { return launches[static_cast<std::size_t>(step)]; }
};

/// The first few hundred range names that a filter was shown, to suggest from.
class SeenNames {
 public:
  void add(const std::string& name) {
    if (names_.size() < 500) names_.insert(name);
  }
  [[nodiscard]] std::vector<std::string> all() const { return {names_.begin(), names_.end()}; }

 private:
  std::set<std::string> names_;
};

/// `kernels` and `paths` are those that the filter was shown.
Diagnostic no_kernel_matched(const KernelFilter& filter, const StepTally& tally,
                             const std::vector<const Kernel*>& kernels,
                             const std::vector<std::string>& paths);

Diagnostic no_range_seen(bool hears_nvtx);
Diagnostic no_range_in_window();

/// `matched` of the `seen` entries passed the names; `names` are those that the filter was shown.
Diagnostic no_range_matched(const RangeFilter& filter, std::uint64_t seen, std::uint64_t matched,
                            const std::vector<std::string>& names);

/// The same where NVTX ranges were seen, which are not counted.
Diagnostic no_nvtx_range_matched(const RangeFilter& filter, const std::vector<std::string>& names);

/// `"a", "b" and more`.
std::string some_names(const std::vector<std::string>& names);

}  // namespace kprof::select
