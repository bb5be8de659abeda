#pragma once

#include <optional>
#include <vector>

#include "kprof/annotate.hpp"
#include "model/model.hpp"

namespace kprof::analyze {

/// Which profiled launch, if any, a traced launch takes its counters from.
struct LaunchPairing {
  struct Source {
    const Record::Data* profiled = nullptr;
    bool borrowed = false;
  };

  std::vector<Source> sources;  ///< One for each of the timeline's records.
  std::vector<Unpaired> unpaired_timeline;
  std::vector<Unpaired> unpaired_kernels;
};

/// A kernel or graph launch with a place on a timeline.
bool is_traced_launch(const Record::Data& record);
/// A kernel or graph launch with counters.
bool is_profiled_launch(const Record::Data& record);

/// The result points into `kernels`.
LaunchPairing pair_launches(const Report::Data& timeline, const Report::Data& kernels, PairBy by);

}  // namespace kprof::analyze
