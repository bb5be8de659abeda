#include <doctest/doctest.h>

#include "collect/trace/graph_matcher.hpp"

namespace {

// Launches of a graph of one node, and runs of 5 us. Returns, for each match, "launch:start of its run".
std::string match_runs(const std::vector<std::int64_t>& calls_us, const std::vector<std::int64_t>& runs_us) {
  kprof::collect::GraphMatcher matcher;
  for (std::size_t i = 0; i < calls_us.size(); ++i) matcher.add_launch(1, i, 1000 * calls_us[i]);
  for (const std::int64_t start : runs_us) {
    kprof::collect::GraphMatcher::Part part;
    part.activity.graph = 1;
    part.activity.node = 7;
    part.activity.span = {1000 * start, 1000 * (start + 5)};
    matcher.add_record(part, 0);
  }
  std::string matches;
  for (const auto& match : matcher.match(0, [](std::uint64_t) { return true; }))
    matches +=
        std::to_string(match.launch) + ":" + std::to_string(match.part.activity.span.start / 1000) + " ";
  return matches;
}

}  // namespace

TEST_CASE("a graph's runs go to its launches in turn, though the GPU's clock is 20 us behind") {
  CHECK(match_runs({1000, 2000, 3000}, {980, 1980, 2980}) == "0:980 1:1980 2:2980 ");
}

TEST_CASE("a run that ended before the first selected launch was called is not that launch's") {
  CHECK(match_runs({1000, 2000}, {980, 1010, 2010}) == "0:1010 1:2010 ");
  CHECK(match_runs({1000, 2000}, {100, 1010}) == "0:1010 ");
}
