#include "analyze/diff/causes.hpp"

#include <algorithm>
#include <cmath>

#include "analyze/compare/statistics.hpp"
#include "analyze/diff/work_causes.hpp"
#include "analyze/findings/stalls.hpp"
#include "analyze/source/listing.hpp"
#include "base/text/strings.hpp"

namespace kprof::analyze {
namespace {

constexpr std::size_t most_causes = 3;
// A cause is named if its cost reaches both this share of the change of time and this share of the costliest.
constexpr double least_share_of_change = 0.25;
constexpr double least_share_of_costliest = 0.5;

constexpr double least_notable_move = 0.1;
// A clock wavers by more in a short kernel, because the cycles and the time do not start and end together.
constexpr double clock_slack_nanoseconds = 3000;
// More warps cannot speed up a kernel whose busiest unit is at this share of its peak.
constexpr double saturated_from = 0.8;
// Without counters, this share of the time is taken to depend on the number of warps.
constexpr double assumed_latency_share = 0.5;
constexpr double launch_nanoseconds = 2000;
constexpr std::int64_t fewest_telling_samples = 200;
// With this many more bytes of local memory a thread, a kernel is taken to run half as fast.
constexpr double crippling_local_bytes = 128;

using Blame = std::optional<Cause>;

Blame blame_gaps(const Contrast& contrast, const WorkCauses& /*work*/) {
  const Figures running = contrast.running_time();
  const Figures idle{contrast.time().slow - running.slow, contrast.time().fast - running.fast};
  if (idle.fall() < least_notable_move) return std::nullopt;
  return Cause{contrast.text("GPU idle time", idle, "ns"), idle.slow - idle.fast};
}

bool launch_the_same_kernels(const Record& one, const Record& other) {
  const auto is_alike = [](const KernelCount& a, const KernelCount& b) {
    return a.kernel && b.kernel && a.kernel->mangled == b.kernel->mangled && a.grid == b.grid &&
           a.block == b.block;
  };
  const auto& ones = one.kernels();
  const auto& others = other.kernels();
  return !ones.empty() && std::equal(ones.begin(), ones.end(), others.begin(), others.end(), is_alike);
}

Blame blame_launches(const Contrast& contrast, const WorkCauses& /*work*/) {
  const Figures launches{static_cast<double>(contrast.slow().selected_launches()),
                         static_cast<double>(contrast.fast().selected_launches())};
  if (launches.fast == 0 || launches.fall() == 0) return std::nullopt;
  // Other kernels may do the same work in fewer launches, and then only the launching itself is saved.
  const double whole = contrast.time().slow * launches.fall();
  const double launching = std::min(whole, (launches.slow - launches.fast) * launch_nanoseconds);
  return Cause{contrast.text("launches", launches),
               launch_the_same_kernels(contrast.slow(), contrast.fast()) ? whole : launching};
}

Blame blame_problem_size(const Contrast& contrast, const WorkCauses& /*work*/) {
  struct Size {
    Input amount;
    std::string_view label;
    std::string_view unit;
  };
  for (const Size& size : {Size{"declared_flops", "declared operations", "flop"},
                           Size{"declared_bytes", "declared bytes", "byte"},
                           Size{"transfer_bytes", "bytes copied or set", "byte"}}) {
    const auto amount = contrast.both(size.amount);
    if (amount && amount->fall() > 0)
      return Cause{contrast.text(size.label, *amount, size.unit), contrast.time().slow * amount->fall()};
  }
  return std::nullopt;
}

/// One kernel with more blocks most likely has a larger input. Counted instructions would say so for certain.
Blame blame_larger_grid(const Contrast& contrast, const WorkCauses& /*work*/) {
  const model::Subject& slow = *contrast.slow().data().subject;
  const model::Subject& fast = *contrast.fast().data().subject;
  const bool same_kernel = slow.kernel && fast.kernel && slow.kernel->mangled == fast.kernel->mangled;
  if (!same_kernel || slow.block != fast.block || contrast.both("instructions")) return std::nullopt;
  const Figures blocks{static_cast<double>(slow.grid.size()), static_cast<double>(fast.grid.size())};
  // A kernel with a grid-stride loop does the same work in any grid, and its time does not follow the grid.
  const Figures time = contrast.time();
  if (blocks.fast == 0 || time.slow / time.fast < std::sqrt(blocks.slow / blocks.fast)) return std::nullopt;
  return Cause{contrast.text("blocks", blocks), time.slow * blocks.fall(), true};
}

Blame blame_clock(const Contrast& contrast, const WorkCauses& work) {
  const bool dram_bound = work.dram_is_busiest && work.busiest_use >= saturated_from;
  const auto clock = contrast.both(dram_bound ? "dram_clock" : "sm_clock");
  const double least =
      least_clock_change + clock_slack_nanoseconds / std::max(1.0, contrast.counted_time().fast);
  if (!clock || clock->slow <= 0 || clock->rise() < least) return std::nullopt;
  return Cause{contrast.text(dram_bound ? "DRAM clock" : "SM clock", *clock, "Hz"),
               contrast.running_time().slow * clock->rise()};
}

/// The share of the slower record's time that more resident warps could hide.
double latency_share(const WorkCauses& work) {
  if (!work.busiest_use) return assumed_latency_share;
  return *work.busiest_use >= saturated_from ? 0 : 1 - *work.busiest_use;
}

/// ` (registers 168 to 96)`, if the resource that limits the slower record's occupancy fell.
std::string occupancy_limit_text(const Contrast& contrast) {
  const auto residency = residency_of(contrast.slow().data());
  const auto may_limit = [&](const char* resource) {
    return !residency || text::contains(residency->resources, resource);
  };
  const auto registers = contrast.both("registers");
  const auto memory = contrast.sum("static_shared_memory", "dynamic_shared_memory");
  const auto block = contrast.both("block_size");
  std::vector<std::string> parts;
  if (registers && registers->fall() > 0 && may_limit("registers"))
    parts.push_back(contrast.text("registers", *registers));
  if (memory && memory->fall() > 0 && may_limit("shared memory"))
    parts.push_back(contrast.text("shared memory per block", *memory, "byte"));
  if (parts.empty() && block && block->slow != block->fast)
    parts.push_back(contrast.text("block size", *block));
  return parts.empty() ? "" : " (" + text::join(parts, ", ") + ")";
}

/// `blocks 64 to 640`, if the slower record has too few of them to fill the GPU.
std::string small_grid_text(const Contrast& contrast) {
  const auto waves = contrast.both("waves");
  const auto grid = contrast.both("grid_size");
  return waves && grid && waves->slow < 1 && grid->rise() > 0 ? contrast.text("blocks", *grid) : "";
}

Blame blame_occupancy(const Contrast& contrast, const WorkCauses& work) {
  const double at_stake = contrast.running_time().slow * latency_share(work);
  const Figures allowed = contrast.both("theoretical_occupancy").value_or(Figures());
  const Figures waves = contrast.both("waves").value_or(Figures{1, 1});
  const bool was_held_back = allowed.rise() >= least_notable_move && waves.slow >= 1;
  const std::string grid = small_grid_text(contrast);

  if (const auto achieved = contrast.both_if_well_sampled("occupancy")) {
    if (achieved->rise() < least_notable_move) return std::nullopt;
    const std::string why = was_held_back  ? occupancy_limit_text(contrast)
                            : grid.empty() ? ""
                                           : " (" + grid + ")";
    return Cause{contrast.text("occupancy", *achieved, "%") + why, at_stake * achieved->rise()};
  }
  // Under one wave the grid runs out before the limit is reached.
  const Figures reached{allowed.slow * std::min(1.0, waves.slow), allowed.fast * std::min(1.0, waves.fast)};
  if (reached.rise() < least_notable_move || (!was_held_back && grid.empty())) return std::nullopt;
  return Cause{was_held_back
                   ? contrast.text("theoretical occupancy", allowed, "%") + occupancy_limit_text(contrast)
                   : grid + " (" + contrast.text("waves", waves) + ")",
               at_stake * reached.rise(), true};
}

/// SMs idle while a kernel runs if its grid is small, or its last wave is.
Blame blame_idle_sms(const Contrast& contrast, const WorkCauses& work) {
  const Figures running = contrast.running_time();
  const auto waves = contrast.both("waves");
  if (const auto active = contrast.sm_active_time()) {
    const Figures share{std::min(100.0, 100 * active->slow / std::max(1.0, running.slow)),
                        std::min(100.0, 100 * active->fast / std::max(1.0, running.fast))};
    if (share.rise() < least_notable_move) return std::nullopt;
    const std::string grid = small_grid_text(contrast);
    return Cause{contrast.text("SMs active", share, "%") + (grid.empty() ? "" : " (" + grid + ")"),
                 running.slow * share.rise()};
  }
  if (!waves || waves->slow <= 1 || waves->fast <= 0) return std::nullopt;
  const Figures filled{waves->slow / std::ceil(waves->slow), waves->fast / std::ceil(waves->fast)};
  if (filled.rise() < 2 * least_notable_move) return std::nullopt;
  return Cause{contrast.text("waves", *waves) + " (a part-filled last wave)",
               running.slow * latency_share(work) * filled.rise(), true};
}

/// Where the traffic of local memory was counted, find_work_causes goes by that.
Blame blame_local_memory_size(const Contrast& contrast, const WorkCauses& /*work*/) {
  const auto size = contrast.both("local_memory_per_thread");
  if (!size || size->fall() < least_notable_move || contrast.sum(local_load_sectors, local_store_sectors))
    return std::nullopt;
  const double extra = size->slow - size->fast;
  return Cause{contrast.text("local memory per thread", *size, "byte"),
               contrast.running_time().slow * extra / (extra + crippling_local_bytes), true};
}

constexpr std::array blame_table = {blame_problem_size, blame_larger_grid, blame_launches,
                                    blame_gaps,         blame_clock,       blame_local_memory_size,
                                    blame_idle_sms,     blame_occupancy};

/// Where no unit is busy, the time is what the warps take to work through their instructions one by one.
Blame blame_longer_program(const Contrast& contrast, const WorkCauses& work) {
  const auto instructions = contrast.both("instructions");
  const auto cycles = contrast.both(cycles_per_instruction);
  // If the extra instructions are much quicker than the rest, they only fill time that was spent waiting.
  if (!instructions || !cycles || cycles->rise() >= least_notable_move) return std::nullopt;
  return Cause{contrast.text("instructions", *instructions),
               contrast.running_time().slow * latency_share(work) * instructions->fall()};
}

/// A stall is a symptom: it says where warps wait, and not why they wait longer.
Blame blame_stall(const Contrast& contrast, const WorkCauses& /*work*/) {
  const auto all = contrast.both(cycles_per_instruction);
  if (!all || all->slow < 1 || all->fast < 1) return std::nullopt;
  const Figures time = contrast.running_time();
  Blame worst;
  for (const Stall& stall : stall_table) {
    const auto cycles = stall.advice.empty() ? std::nullopt : contrast.both(stall.cycles);
    if (!cycles || cycles->fall() < least_notable_move) continue;
    // With more resident warps, every stall takes more cycles. Only a larger share tells of a new trouble.
    const Figures share{cycles->slow / all->slow, cycles->fast / all->fast};
    const double cost = time.slow * share.slow - time.fast * share.fast;
    if (share.fall() < least_notable_move || (worst && worst->cost >= cost)) continue;
    worst = Cause{
        contrast.text("cycles waiting for " + std::string(stall.in_brief), *cycles) + " per instruction",
        cost};
  }
  return worst;
}

/// The same from PC sampling, for records that have source lines and no counters of stalls.
Blame blame_sampled_stall(const Contrast& contrast, const WorkCauses& /*work*/) {
  const bool sampled = has_listing(contrast.slow().data()) && has_listing(contrast.fast().data());
  if (!sampled || contrast.both(cycles_per_instruction)) return std::nullopt;
  const InstructionFigures slow = listing_of(contrast.slow().data()).value_or(Listing()).total();
  const InstructionFigures fast = listing_of(contrast.fast().data()).value_or(Listing()).total();
  if (std::min(slow.samples(), fast.samples()) < fewest_telling_samples) return std::nullopt;
  const Figures time = contrast.running_time();
  Blame worst;
  for (const Stall& stall : stall_table) {
    const auto share_in = [&](const InstructionFigures& all) {
      return static_cast<double>(all.stall(std::string(sampled_name(stall)))) /
             static_cast<double>(all.samples());
    };
    const Figures share{share_in(slow), share_in(fast)};
    const Figures waited{time.slow * share.slow, time.fast * share.fast};
    const double cost = waited.slow - waited.fast;
    if (stall.advice.empty() || share.fall() < least_notable_move || (worst && worst->cost >= cost)) continue;
    worst = Cause{contrast.text("time waiting for " + std::string(stall.in_brief), waited, "ns"), cost};
  }
  return worst;
}

}  // namespace

std::vector<Cause> find_causes(const TimeChange& change) {
  const Contrast contrast(change);
  const double gap = contrast.time().slow - contrast.time().fast;
  const WorkCauses work = find_work_causes(contrast);
  std::vector<Cause> causes;
  for (const auto blame : blame_table) {
    if (auto cause = blame(contrast, work)) causes.push_back(std::move(*cause));
  }
  causes.insert(causes.end(), work.causes.begin(), work.causes.end());

  const auto drop_below = [&](double least) {
    // Written so that a cost that is not a number is dropped too.
    const auto is_minor = [&](const Cause& cause) { return !(cause.cost >= least); };
    causes.erase(std::remove_if(causes.begin(), causes.end(), is_minor), causes.end());
  };
  drop_below(least_share_of_change * gap);
  if (causes.empty()) {
    for (const auto last_resort : {blame_longer_program, blame_stall, blame_sampled_stall}) {
      if (auto cause = last_resort(contrast, work)) causes.push_back(std::move(*cause));
    }
    drop_below(least_share_of_change * gap);
  }
  std::stable_sort(causes.begin(), causes.end(), [](auto& a, auto& b) { return a.cost > b.cost; });
  if (!causes.empty()) drop_below(least_share_of_costliest * causes.front().cost);
  causes.resize(std::min(causes.size(), most_causes));
  return causes;
}

}  // namespace kprof::analyze
