#include "collect/trace/graph_matcher.hpp"

#include <algorithm>

namespace kprof::collect {

void GraphMatcher::add_launch(std::uint32_t graph, std::uint64_t launch, std::int64_t called) {
  graphs_[graph].launches.emplace(launch, called);
}

void GraphMatcher::remove_launch(std::uint32_t graph, std::uint64_t launch) {
  const auto known = graphs_.find(graph);
  if (known == graphs_.end()) return;
  auto& launches = known->second.launches;
  if (launches.begin()->first == launch) known->second.nodes.clear();
  launches.erase(launch);
  if (!launches.empty()) return;
  unmatched_ += known->second.held.size();
  graphs_.erase(known);
}

bool GraphMatcher::expects(const nvidia::Activity& record) {
  const bool expected = record.timed() && graphs_.count(record.graph) != 0;
  if (!expected) ++unmatched_;
  return expected;
}

void GraphMatcher::add_record(Part part, std::uint64_t tick) {
  Graph& graph = graphs_.at(part.activity.graph);
  graph.held.push_back({std::move(part), tick});
}

std::vector<GraphMatcher::Match> GraphMatcher::match(
    std::uint64_t tick, const std::function<bool(std::uint64_t launch)>& is_overdue) {
  std::vector<Match> matches;
  for (auto& [id, graph] : graphs_) {
    auto& held = graph.held;
    if (held.empty() || !(graph.has_matched || is_overdue(graph.launches.begin()->first))) continue;
    std::sort(held.begin(), held.end(), [](const Held& a, const Held& b) {
      return a.part.activity.span.start < b.part.activity.span.start;
    });
    std::size_t due = held.size();
    while (due > 0 && held[due - 1].tick > tick) --due;
    std::size_t done = 0;
    while (done < due) done = match_run(graph, done, due, matches);
    held.erase(held.begin(), held.begin() + static_cast<std::ptrdiff_t>(done));
  }
  return matches;
}

// Places the run that starts at `first` and ends by `last`, and returns its end.
std::size_t GraphMatcher::match_run(Graph& graph, std::size_t first, std::size_t last,
                                    std::vector<Match>& matches) {
  const bool continues = !graph.nodes.empty() && graph.nodes.count(graph.held[first].part.activity.node) == 0;
  std::unordered_set<std::uint64_t> nodes;
  std::int64_t ended = INT64_MIN;
  std::size_t end = first;
  for (; end < last; ++end) {
    const nvidia::Activity& record = graph.held[end].part.activity;
    if ((continues && graph.nodes.count(record.node) != 0) || !nodes.insert(record.node).second) break;
    ended = std::max(ended, record.span.end);
  }

  auto launch = graph.launches.begin();
  if (!continues && !graph.nodes.empty()) ++launch;
  // A run that ended before a launch was even called is that of a launch that was not selected. But the GPU's
  // clock has been reported 9 us behind the CPU's, so a near miss counts only if there are runs to spare.
  const auto is_earlier_run = [&] {
    constexpr std::int64_t most_skew_ns = 200'000;
    if (ended >= launch->second) return false;
    if (ended < launch->second - most_skew_ns) return true;
    const auto rest = graph.held.begin() + static_cast<std::ptrdiff_t>(first);
    const auto runs = std::count_if(rest, graph.held.end(), [&](const Held& held) {
      return held.part.activity.node == rest->part.activity.node;
    });
    return runs > std::distance(launch, graph.launches.end());
  };
  if (launch == graph.launches.end() || (!continues && is_earlier_run())) {
    const bool is_warm_up = launch != graph.launches.end() && graph.nodes.empty();
    if (!is_warm_up) unmatched_ += end - first;
    return end;
  }
  if (launch != graph.launches.begin()) {
    graph.launches.erase(graph.launches.begin());
    graph.nodes.clear();
  }
  graph.nodes.merge(nodes);
  graph.has_matched = true;
  for (std::size_t i = first; i < end; ++i) matches.push_back({launch->first, std::move(graph.held[i].part)});
  return end;
}

bool GraphMatcher::holds_records_for(std::uint32_t graph, std::uint64_t launch) const {
  const auto known = graphs_.find(graph);
  return known != graphs_.end() && !known->second.held.empty() && known->second.launches.count(launch) != 0;
}

}  // namespace kprof::collect
