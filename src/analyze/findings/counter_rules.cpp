// Rules about what a kernel's instructions do, from the `memory`, `compute` and `stalls` metrics.

#include <algorithm>
#include <cmath>
#include <tuple>

#include "analyze/findings/rules.hpp"
#include "analyze/findings/stalls.hpp"
#include "base/text/strings.hpp"
#include "base/text/units.hpp"
#include "nvidia/device/occupancy_calculator.hpp"

namespace kprof::analyze {
namespace {

constexpr double divergent_below_share = 0.75;
constexpr double fp64_heavy_from = 50;
constexpr double stalled_below_issue_rate = 0.6;

// A full warp that moves N bytes a thread needs N sectors. The width counters also count shared and local
// accesses, so the requests are given the widest instructions: the result can only be too high.
double most_sectors_needed(const Record::Data& record, double requests) {
  double sectors = 0;
  for (const auto& width : access_widths) {
    const double taken = std::clamp(value_of(record, width.instructions).value_or(0), 0.0, requests);
    sectors += taken * width.bytes;
    requests -= taken;
  }
  return sectors + requests * access_widths.front().bytes;
}

}  // namespace

Ruling judge_coalescing(const Evidence& evidence) {
  const Record::Data& record = evidence.record;
  double sectors = 0;
  double requests = 0;
  std::vector<std::string> rates;
  const auto add = [&](const char* accesses, const Input& sector_input, const Input& request_input) {
    const auto asked = value_of(record, request_input);
    const auto touched = asked ? value_of(record, sector_input) : std::nullopt;
    if (!asked || !touched || *asked <= 0) return;
    sectors += *touched;
    requests += *asked;
    rates.push_back(text::fixed(*touched / *asked, 1) + " for " + accesses);
  };
  add("loads", load_sectors, load_requests);
  add("stores", store_sectors, store_requests);
  if (requests == 0) return std::nullopt;
  const double needed = most_sectors_needed(record, requests);
  if (sectors < needed * uncoalesced_from_ratio) return std::nullopt;
  return Weighed{
      1 - needed / sectors,
      {"uncoalesced_access",
       "Global accesses touch at least " + text::fixed(sectors / needed, 1) +
           " times the sectors that they need. Sectors per request: " + text::join(rates, ", ") + ", where " +
           text::fixed(needed / requests, 1) + " would do.",
       coalescing_advice, figures_of(record, {load_sectors, load_requests, store_sectors, store_requests})}};
}

Ruling judge_bank_conflicts(const Evidence& evidence) {
  const Record::Data& record = evidence.record;
  const double loads = value_of(record, shared_load_wavefronts).value_or(0);
  const double stores = value_of(record, shared_store_wavefronts).value_or(0);
  if (loads + stores <= 0) return std::nullopt;
  const double in_loads = loads > 0 ? record.find("bank_conflicts_load").value_or(0) : 0;
  const double in_stores = stores > 0 ? record.find("bank_conflicts_store").value_or(0) : 0;
  const double share = (in_loads + in_stores) / (loads + stores);
  if (share < conflicts_from_share) return std::nullopt;
  const bool mostly_loads = in_loads >= in_stores;
  const double wavefronts = mostly_loads ? loads : stores;
  const double conflicts = std::max(in_loads, in_stores);
  auto message = "Bank conflicts cause " + percent(100 * share) + " of the shared memory wavefronts";
  if (conflicts < wavefronts) {
    message += std::string(": ") + (mostly_loads ? "loads" : "stores") + " take " +
               text::fixed(wavefronts / (wavefronts - conflicts), 1) + " times as many as they need";
  }
  return Weighed{share,
                 {"bank_conflicts", message + ".", bank_conflict_advice,
                  figures_of(record, {"bank_conflicts_load", shared_load_wavefronts, "bank_conflicts_store",
                                      shared_store_wavefronts})}};
}

Ruling judge_divergence(const Evidence& evidence) {
  const auto threads = value_of(evidence.record, active_threads);
  if (!threads || *threads <= 0) return std::nullopt;
  // Lanes that a partial warp never had are another finding.
  const double block = evidence.block.value_or(nvidia::warp_size);
  const double lanes = block / std::ceil(block / nvidia::warp_size);
  if (*threads >= lanes * divergent_below_share) return std::nullopt;
  return Weighed{1 - *threads / lanes,
                 {"divergence",
                  "On average " + text::fixed(*threads, 1) + " of a warp's " + text::fixed(lanes, 0) +
                      " threads take part in an instruction.",
                  "Group the work so that a warp's threads take the same branches and loop equally often, "
                  "and call __syncwarp after a branch that they cannot share.",
                  figures_of(evidence.record, {active_threads})}};
}

Ruling judge_fp64(const Evidence& evidence) {
  const auto use = value_of(evidence.record, fp64_pipe);
  if (!use || *use < fp64_heavy_from) return std::nullopt;
  auto message = "The FP64 pipe is at " + percent(*use) + " of its peak";
  const auto fast = value_of(evidence.record, fp32_peak);
  const auto slow = value_of(evidence.record, fp64_peak);
  if (fast && slow && *slow > 0)
    message += ", and on this GPU FP32 is " + text::fixed(*fast / *slow, 0) + " times as fast";
  return Weighed{*use / 100,
                 {"fp64_heavy", message + ".",
                  "Use float where precision allows. Literals without an f (0.5) and double functions (pow, "
                  "sqrt of a double) promote silently.",
                  figures_of(evidence.record, {fp64_pipe, fp32_peak, fp64_peak})}};
}

Ruling judge_stalls(const Evidence& evidence) {
  const Record::Data& record = evidence.record;
  const auto cycles = value_of(record, cycles_per_instruction);
  const auto rate = cycles ? value_of(record, issue_rate) : std::nullopt;
  if (!cycles || !rate || *cycles <= 0 || *rate >= stalled_below_issue_rate) return std::nullopt;
  const Stall* top = nullptr;
  double waited = 0;
  for (const Stall& stall : stall_table) {
    const double its = stall.advice.empty() ? 0 : value_of(record, stall.cycles).value_or(0);
    if (its > waited) std::tie(top, waited) = std::pair(&stall, its);
  }
  const double share = std::min(1.0, waited / *cycles);
  if (top == nullptr || share < top_stall_from_share) return std::nullopt;
  return Weighed{
      stall_weight * share * (1 - *rate),
      {"top_stall",
       "Schedulers issue in " + percent(100 * *rate) + " of their cycles. A warp spends " +
           percent(100 * share) + " of the " + text::fixed(*cycles, 1) +
           " cycles between its instructions waiting " + std::string(top->cause) + " (" +
           std::string(top->name) + ").",
       std::string(top->advice), figures_of(record, {top->cycles, cycles_per_instruction, issue_rate})}};
}

}  // namespace kprof::analyze
