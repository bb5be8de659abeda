#pragma once

#include <optional>
#include <string>

#include "analyze/source/hot_spots.hpp"

namespace kprof::analyze {

/// Where the trouble that a finding describes lies.
struct Culprit {
  const Spot* spot = nullptr;
  std::string sentence;  ///< `94% of the excess wavefronts are at transpose.cu:95.`
};

/// Nothing for a finding that has no place, or if the figures that would give its place were not measured.
std::optional<Culprit> culprit_of(const Finding& finding, const HotSpots& lines);

}  // namespace kprof::analyze
