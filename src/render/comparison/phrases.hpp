#pragma once

#include <string>

#include "kprof/compare.hpp"

// Words that every format of a comparison shares.
namespace kprof::render {

/// `failed: 1 regressed, 3 unchanged`
std::string comparison_headline(const Comparison& comparison);

/// An amount as a share of the baseline, where that can be read.
std::string against_baseline(double amount, const MetricComparison& metric);
/// `+20.0%`
std::string signed_change(const MetricComparison& metric);

}  // namespace kprof::render
