#include "base/text/suggest.hpp"

#include <algorithm>
#include <numeric>

#include "base/text/strings.hpp"

namespace kprof::text {
namespace {

// Ignores case, and all but the start of a very long name, which bounds the cost.
std::size_t edit_distance(std::string_view first, std::string_view second) {
  constexpr std::size_t longest = 160;
  const std::string a = lower(first.substr(0, longest));
  const std::string b = lower(second.substr(0, longest));
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (c == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

// `occupancy` for `achieved_occupancy`: the right name, with a word too many.
std::string longest_part(std::string_view wanted, const std::vector<std::string>& candidates) {
  std::string longest;
  for (const std::string& name : candidates) {
    const bool is_part = starts_with(wanted, name + "_") || ends_with(wanted, "_" + name);
    if (is_part && name.size() > longest.size() && 2 * name.size() >= wanted.size()) longest = name;
  }
  return longest;
}

}  // namespace

std::vector<std::string> nearest(std::string_view wanted, const std::vector<std::string>& candidates,
                                 std::size_t most) {
  std::vector<std::pair<std::size_t, std::string_view>> ranked;
  ranked.reserve(candidates.size());
  for (const auto& candidate : candidates) ranked.emplace_back(edit_distance(wanted, candidate), candidate);
  std::sort(ranked.begin(), ranked.end());
  ranked.erase(std::unique(ranked.begin(), ranked.end()), ranked.end());
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(most, ranked.size()); ++i) names.emplace_back(ranked[i].second);
  return names;
}

std::optional<std::string> likely_meant(std::string_view wanted, const std::vector<std::string>& candidates) {
  const auto best = nearest(wanted, candidates, 1);
  if (!best.empty() && edit_distance(wanted, best[0]) <= std::max<std::size_t>(2, wanted.size() / 3))
    return best[0];
  const std::string part = longest_part(wanted, candidates);
  return part.empty() ? std::nullopt : std::optional(part);
}

std::string did_you_mean(std::string_view wanted, const std::vector<std::string>& candidates) {
  const auto meant = likely_meant(wanted, candidates);
  return meant ? "; did you mean " + quote(*meant) + "?" : "";
}

}  // namespace kprof::text
