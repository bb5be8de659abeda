#include "analyze/source/instruction_figures.hpp"

#include <algorithm>

namespace kprof::analyze {
namespace {

// A saved report can hold any number, and no sum of them may overflow.
std::int64_t capped_sum(std::int64_t a, std::int64_t b) {
  constexpr std::int64_t most = INT64_MAX / 4;
  return std::min(most, a + std::clamp<std::int64_t>(b, 0, most));
}

std::int64_t figure_named(const std::map<std::string, std::int64_t>& figures, const std::string& name) {
  const auto found = figures.find(name);
  return found != figures.end() ? capped_sum(0, found->second) : 0;
}

std::int64_t excess_of(const InstructionFigures& figures, const std::string& name) {
  const std::int64_t ideal = figures.count("ideal_" + name);
  // An access needs at least one, so an ideal of zero was not counted.
  return ideal == 0 ? 0 : std::max<std::int64_t>(0, figures.count(name) - ideal);
}

}  // namespace

std::int64_t InstructionFigures::samples() const {
  std::int64_t sum = 0;
  for (const auto& [reason, samples] : stalls) sum = capped_sum(sum, samples);
  return sum;
}

std::int64_t InstructionFigures::stall(const std::string& reason) const {
  return figure_named(stalls, reason);
}

std::int64_t InstructionFigures::count(const std::string& name) const { return figure_named(counts, name); }

std::int64_t InstructionFigures::excess_sectors() const { return excess_of(*this, "global_sectors"); }
std::int64_t InstructionFigures::excess_wavefronts() const { return excess_of(*this, "shared_wavefronts"); }

std::string InstructionFigures::main_stall() const {
  const auto most =
      std::max_element(stalls.begin(), stalls.end(), [](auto& a, auto& b) { return a.second < b.second; });
  return most != stalls.end() && most->second > 0 ? most->first : "";
}

void InstructionFigures::add(const InstructionFigures& more) {
  for (const auto& [reason, samples] : more.stalls) stalls[reason] = capped_sum(stall(reason), samples);
  for (const auto& [name, number] : more.counts) counts[name] = capped_sum(count(name), number);
}

}  // namespace kprof::analyze
