#pragma once

#include <functional>
#include <vector>

#include "collect/core/settings.hpp"
#include "model/model.hpp"

namespace kprof::collect {

/// The records of one repeat of a measurement. The last is the record of the measurement itself.
using Repeat = std::vector<Record::Data>;

/// The time that a stopping rule goes by: the kernels' own, or failing that, the whole run's.
std::optional<double> time_of(const Repeat& repeat);

/// Folds the repeats into one list whose values are medians, with their samples. `timed` holds the traced
/// runs that give the counted ones their `kernel_time`, or nothing. Under a stopping rule there are more of
/// those. `derive` adds derived values to each sample.
Repeat fold_repeats(std::vector<Repeat> counted, const std::vector<Repeat>& timed,
                    const MeasureOptions::Data& options, const std::function<void(Record::Data&)>& derive);

}  // namespace kprof::collect
