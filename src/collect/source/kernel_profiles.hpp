#pragma once

#include <list>
#include <map>
#include <tuple>

#include "collect/core/collector.hpp"
#include "collect/source/kernel_profile.hpp"
#include "collect/source/sampling_period.hpp"
#include "model/launch_key.hpp"

namespace kprof::collect {

/// Sorts one GPU's readings into a profile for each kernel, configuration and build. So its memory does not
/// grow with the number of launches.
///
/// A graph's launch has a profile with totals alone, and each kernel that ran in it has one with no grid. A
/// device function's figures go to the kernel that calls it. Samples that come a launch late go to their own
/// kernel. Not thread-safe.
class KernelProfiles {
 public:
  KernelProfiles(Recorder& recorder, Cubins& cubins, const PeriodPolicy& policy)
      : recorder_(recorder), cubins_(cubins), policy_(policy) {}

  /// A new configuration starts from what another of the same kernel has shown.
  SamplingPeriod& period_of(const Work& work);
  /// The period of the kernel that needs the longest.
  [[nodiscard]] SamplingPeriod longest_period() const;

  /// Returns what the launch gave. `launch_began` is the Cubins' moment.
  SourceTotals add_launch(const Work& work, const nvidia::SourceReading& reading,
                          Cubins::Moment launch_began);
  SourceTotals add_missed_launch(const Work& work, const Outcome& outcome,
                                 std::optional<Diagnostic> overflow = {});
  /// For samples that came after their launch's own reading.
  void add_late(const nvidia::SourceReading& reading);

  /// The profiles that have had their 1st, 2nd, 4th, 8th... launch since the last call.
  std::vector<const KernelProfile*> take_doubled() { return std::exchange(doubled_, {}); }
  /// In the order of their first launches.
  [[nodiscard]] const std::list<KernelProfile>& all() const { return profiles_; }
  /// The same. It then starts afresh, but for what it has learnt about periods.
  std::list<KernelProfile> take();

 private:
  // The symbol, the grid and block, the cluster, the dynamic shared memory, and for a graph its handle.
  using Key = std::tuple<std::string, model::LaunchKey::Shape, std::array<std::uint32_t, 3>, std::uint32_t,
                         const void*>;

  static Key key_of(const Work& work);
  KernelProfile& profile_of(const Work& work, const CubinMatch* cubin, bool has_run);
  SourceTotals add_graph_kernels(const Work& graph, const nvidia::SourceReading& reading,
                                 Cubins::Moment launch_began);
  KernelProfile* earlier_owner(const std::string& symbol) const;
  void add_late_function(KernelProfile& profile, const nvidia::SourceReading::Function& function,
                         const nvidia::SourceReading& reading);
  void count(KernelProfile& profile, const SourceTotals& launch);

  Recorder& recorder_;
  Cubins& cubins_;
  const PeriodPolicy policy_;
  std::map<Key, SamplingPeriod> periods_;
  std::list<KernelProfile> profiles_;
  std::map<Key, std::vector<KernelProfile*>> builds_;  // the last one ran last
  std::map<std::string, KernelProfile*> last_by_symbol_;
  std::map<std::string, KernelProfile*> last_callers_;  // by the device function's symbol
  KernelProfile* last_ = nullptr;
  std::vector<const KernelProfile*> doubled_;
};

}  // namespace kprof::collect
