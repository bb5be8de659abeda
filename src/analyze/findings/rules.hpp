#pragma once

#include <optional>
#include <string>

#include "analyze/findings/inputs.hpp"

// Each rule is a pure function of one record, and gives nothing when a figure that it needs is absent.
namespace kprof::analyze {

struct HotSpots;

// What the rules on counters and the rules on source lines have in common.
constexpr double uncoalesced_from_ratio = 1.3;
constexpr double conflicts_from_share = 0.1;
constexpr double top_stall_from_share = 0.3;
/// A stall is a symptom, so it ranks below a cause of the same size.
constexpr double stall_weight = 0.4;
constexpr const char* coalescing_advice =
    "Let neighbouring threads use neighbouring, aligned addresses: a structure of arrays, "
    "threadIdx.x on the innermost dimension, or a tile staged in shared memory.";
constexpr const char* bank_conflict_advice =
    "Pad each row of the tile by one element, or swizzle the index, "
    "so that a warp's threads reach different banks.";

/// What the rules judge. The figures that several of them need are looked up once.
struct Evidence {
  const Record::Data& record;
  std::optional<double> sms;
  // A launch's shape, or that of a range whose launches are all alike.
  std::optional<double> grid;
  std::optional<double> block;
  std::optional<double> waves;
  std::optional<double> theoretical_occupancy;
  const HotSpots* lines = nullptr;  ///< Null if nothing was measured by instruction.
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
Ruling judge_local_memory(const Evidence& evidence);
Ruling judge_achieved_occupancy(const Evidence& evidence);

Ruling judge_coalescing(const Evidence& evidence);
Ruling judge_bank_conflicts(const Evidence& evidence);
Ruling judge_divergence(const Evidence& evidence);
Ruling judge_fp64(const Evidence& evidence);
Ruling judge_stalls(const Evidence& evidence);

Ruling judge_counted_sectors(const Evidence& evidence);
Ruling judge_counted_wavefronts(const Evidence& evidence);
Ruling judge_sampled_stalls(const Evidence& evidence);

/// `62%`, or `0.3%` where that would round to nothing.
std::string percent(double value);
/// The inputs that the record has, as a finding's figures.
std::vector<std::pair<std::string, double>> figures_of(const Record::Data& record,
                                                       std::initializer_list<Input> inputs);

}  // namespace kprof::analyze
