// Rules about how a launch fills the GPU. All but the last need no counters.

#include <algorithm>
#include <cmath>

#include "analyze/findings/rules.hpp"
#include "base/text/strings.hpp"
#include "base/text/units.hpp"
#include "nvidia/device/occupancy_calculator.hpp"

namespace kprof::analyze {
namespace {

constexpr double tail_from_share = 0.2;
constexpr double low_occupancy_below = 60;
constexpr double occupancy_gap_over = 10;
// The slow paths of sinf and cosf take 32 bytes, and a call of printf about as much. Neither is worth a word.
constexpr double local_memory_over = 64;

std::string so_many(double count, const char* thing) {
  return text::quantity(count) + " " + thing + (count == 1 ? "" : "s");
}

}  // namespace

Ruling judge_grid(const Evidence& evidence) {
  if (!evidence.grid || !evidence.sms || *evidence.grid >= 2 * *evidence.sms) return std::nullopt;
  const double grid = *evidence.grid;
  const double sms = *evidence.sms;
  const auto shape = "The grid has " + so_many(grid, "block") + " for " + so_many(sms, "SM");
  if (grid < sms) {
    return Weighed{std::max(0.5, 1 - grid / sms),
                   {"small_grid",
                    shape + ", which leaves " + text::quantity(sms - grid) + " idle.",
                    "Launch at least as many blocks as SMs, "
                    "with smaller blocks if need be, or run other work on another stream.",
                    {{"grid_size", grid}}}};
  }
  const auto residency = residency_of(evidence.record);
  const bool alone = residency && residency->blocks == 1;
  return Weighed{
      alone ? 0.05 : 0.3,
      {"few_blocks_per_sm",
       shape + ", so an SM with one block idles whenever that block waits at a barrier.",
       alone ? "An SM holds only one such block. Unless the kernel is persistent by design, try blocks half "
               "the size, and twice as many."
             : "Launch at least " + so_many(2 * sms, "block") + ", with smaller blocks if need be.",
       {{"grid_size", grid}}}};
}

Ruling judge_partial_warp(const Evidence& evidence) {
  if (!evidence.block) return std::nullopt;
  const double block = *evidence.block;
  const double lanes = std::ceil(block / nvidia::warp_size) * nvidia::warp_size;
  if (lanes == block) return std::nullopt;
  const double unused = 1 - block / lanes;
  return Weighed{
      unused,
      {"partial_warp",
       "A block of " + so_many(block, "thread") + " takes " + so_many(lanes / nvidia::warp_size, "warp") +
           ", so " + percent(100 * unused) + " of its lanes never work.",
       "Use a multiple of 32 threads, such as " + text::number(lanes) + ".",
       {{"block_size", block}}}};
}

Ruling judge_tail(const Evidence& evidence) {
  if (!evidence.waves || *evidence.waves <= 1) return std::nullopt;
  const double waves = *evidence.waves;
  const double rounds = std::ceil(waves);
  const double unused = (rounds - waves) / rounds;
  if (unused < tail_from_share - 1e-9) return std::nullopt;
  std::string advice = "Size the grid to whole waves";
  if (const auto residency = residency_of(evidence.record); residency && evidence.sms) {
    advice += " of " + so_many(residency->blocks * *evidence.sms, "block");
  }
  return Weighed{unused,
                 {"tail_effect",
                  "The grid is " + text::fixed(waves, 2) + " waves, so the last runs " +
                      percent(100 * (waves - rounds + 1)) + " full. If blocks take equally long, up to " +
                      percent(100 * unused) + " of the time is lost.",
                  advice + ", with a grid-stride loop, or cut the work into many more blocks.",
                  figures_of(evidence.record, {"waves", "grid_size"})}};
}

Ruling judge_theoretical_occupancy(const Evidence& evidence) {
  // A measurement has the occupancy of its worst kernel, which describes it only if its launches are all
  // alike.
  const bool is_one_launch = evidence.record.kind == Kind::range && evidence.block;
  const auto occupancy =
      is_one_launch ? evidence.record.find("theoretical_occupancy") : evidence.theoretical_occupancy;
  if (!occupancy || *occupancy >= low_occupancy_below) return std::nullopt;
  Finding finding{"low_theoretical_occupancy",
                  "Occupancy cannot exceed " + percent(*occupancy) + ".",
                  "It matters only while latency, not a unit, is the limit.",
                  {{"theoretical_occupancy", *occupancy}}};
  if (const auto residency = residency_of(evidence.record)) {
    finding.message +=
        " An SM holds " + so_many(residency->blocks, "block") + ", limited by " + residency->resources + ".";
    finding.advice = std::string(residency->first->advice) + " " + finding.advice;
    finding.figures.emplace_back(residency->first->blocks.name, residency->blocks);
  }
  // Under one wave the grid runs out before the limit is reached.
  return Weighed{(1 - *occupancy / 100) * (evidence.waves.value_or(1) < 1 ? 0.1 : 0.4), std::move(finding)};
}

Ruling judge_local_memory(const Evidence& evidence) {
  const double bytes = evidence.record.find("launch__local_mem_per_thread").value_or(0);
  const double spilled = evidence.record.find("launch__spill_store_bytes").value_or(0);
  if (bytes <= local_memory_over) return std::nullopt;
  const bool has_several = evidence.record.detail && evidence.record.detail->kernels.size() > 1;
  return Weighed{
      0.2,
      {"local_memory",
       (has_several ? "In one of its kernels, each thread uses " : "Each thread uses ") +
           so_many(bytes, "byte") + " of local memory, which is as slow as global memory." +
           (spilled > 0 ? " The compiler spilled registers to it." : ""),
       "If registers spill, relax __launch_bounds__ or -maxrregcount, or give each thread a smaller "
       "tile. An array stays in registers only if every index is known at compile time.",
       figures_of(evidence.record, {"local_memory_per_thread", "spill_store_bytes", "registers"})}};
}

Ruling judge_achieved_occupancy(const Evidence& evidence) {
  if (!evidence.theoretical_occupancy) return std::nullopt;
  const auto achieved = evidence.record.find("occupancy");
  const double allowed = *evidence.theoretical_occupancy * std::min(1.0, evidence.waves.value_or(1));
  if (!achieved || allowed <= 0 || allowed - *achieved <= occupancy_gap_over) return std::nullopt;
  return Weighed{
      0.4 * (1 - *achieved / allowed),
      {"low_achieved_occupancy",
       "Occupancy was " + percent(*achieved) + " where the launch allows " + percent(allowed) + ".",
       "Either blocks end faster than new ones start, so give each thread more work, or some warps and "
       "blocks run much longer than others, so even them out.",
       figures_of(evidence.record, {"occupancy", "theoretical_occupancy", "waves"})}};
}

}  // namespace kprof::analyze
