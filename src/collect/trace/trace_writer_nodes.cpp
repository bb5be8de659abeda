// How a TraceWriter writes a graph whose nodes are selected one by one, with the ranges that they were
// captured in.
#include <algorithm>
#include <unordered_map>

#include "collect/trace/trace_writer.hpp"

namespace kprof::collect {
namespace {

struct ReplayedRange {
  RangeTotals totals;
  std::size_t nodes_left = 0;
};

}  // namespace

void TraceWriter::write_nodes(TracedWork& traced, TraceResult traced_as) {
  Work node_work = traced.work;
  const auto move_to = [&](const NodeChoice& choice) {
    node_work.path = choice.path;
    node_work.path_hash = choice.path_hash;
  };

  // A node's key does not depend on the filter, so one that is left out gets its occurrence too.
  const std::size_t node_count = traced.parts.size();
  std::vector<std::pair<NodeChoice, std::uint32_t>> chosen;
  std::unordered_map<std::uint64_t, ReplayedRange> ranges;
  for (TracedWork::Part& part : std::exchange(traced.parts, {})) {
    NodeChoice choice = traced.work.nodes->choose(part.activity, part.kernel.get());
    move_to(choice);
    const std::uint32_t occurrence =
        subjects_.next_node_occurrence(node_work, part.activity, part.kernel.get());
    if (!choice.selected) continue;
    for (const NodeChoice::Range& range : choice.ranges) ++ranges[range.entry].nodes_left;
    chosen.emplace_back(std::move(choice), occurrence);
    traced.parts.push_back(std::move(part));
  }
  const bool is_whole = chosen.size() == node_count;
  if (!chosen.empty() || traced_as != TraceResult::traced) count_towards_ranges(traced, traced_as);

  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const auto& [choice, occurrence] = chosen[i];
    const TracedWork::Part& part = traced.parts[i];
    move_to(choice);
    node_work.occurrence = occurrence;
    write_part(traced, node_work, part, traced_as);
    // A range follows its last node, as it follows its last launch outside a graph.
    for (auto range = choice.ranges.rbegin(); range != choice.ranges.rend(); ++range) {
      auto& [totals, nodes_left] = ranges[range->entry];
      add_part(totals, traced, part);
      if (part.kernel) ++totals.launches;
      if (--nodes_left != 0) continue;
      totals.worst = traced_as;
      totals.range = std::make_shared<BoundRange>();
      totals.range->subject = range->subject;
      totals.range->context = traced.work.context;
      Record::Data record = range_record(totals);
      record.mark(Mark::graph_node);
      traced.work.sink->add(std::move(record));
    }
  }
  // The totals of some of a graph's nodes are not the graph's.
  if (is_whole && traced.work.nodes->selects_launch()) write_call(traced, traced_as);
}

}  // namespace kprof::collect
