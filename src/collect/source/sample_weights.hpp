#pragma once

#include <map>
#include <vector>

#include "analyze/source/source_tables.hpp"

namespace kprof::collect {

/// One kernel's figures, by the period of the readings that gave them.
using FiguresByPeriod = std::map<int, analyze::SourceProfile>;

/// Gives each kernel one profile, in which an instruction's share of the samples is its share of the cycles.
/// Over all the kernels, the samples still add up to the number that was taken. Counts stay as they are.
std::vector<analyze::SourceProfile> weigh_samples(const std::vector<const FiguresByPeriod*>& kernels);

}  // namespace kprof::collect
