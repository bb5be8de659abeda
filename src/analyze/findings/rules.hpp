#pragma once

#include <optional>
#include <string>

#include "analyze/findings/inputs.hpp"

// Each rule is a pure function of one record, and gives nothing when a figure that it needs is absent.
namespace kprof::analyze {

/// What the rules judge. The figures that several of them need are looked up once.
struct Evidence {
  const Record::Data& record;
  std::optional<double> sms;
  // A launch's shape, or that of a range whose launches are all alike.
  std::optional<double> grid;
  std::optional<double> block;
  std::optional<double> waves;
  std::optional<double> theoretical_occupancy;
};

struct Weighed {
  /// From 0 to 1: roughly the share of the time that may be lost to it. It only orders the findings.
  double weight = 0;
  Finding finding;
};

using Ruling = std::optional<Weighed>;

/// What limits the work, or `mostly_idle`.
std::optional<Finding> find_bottleneck(const Evidence& evidence);

Ruling judge_grid(const Evidence& evidence);
Ruling judge_partial_warp(const Evidence& evidence);
Ruling judge_tail(const Evidence& evidence);
Ruling judge_theoretical_occupancy(const Evidence& evidence);
Ruling judge_achieved_occupancy(const Evidence& evidence);

Ruling judge_coalescing(const Evidence& evidence);
Ruling judge_bank_conflicts(const Evidence& evidence);
Ruling judge_divergence(const Evidence& evidence);
Ruling judge_fp64(const Evidence& evidence);
Ruling judge_stalls(const Evidence& evidence);

/// `62%`, or `0.3%` where that would round to nothing.
std::string percent(double value);
/// The inputs that the record has, as a finding's figures.
std::vector<std::pair<std::string, double>> figures_of(const Record::Data& record,
                                                       std::initializer_list<Input> inputs);

}  // namespace kprof::analyze
