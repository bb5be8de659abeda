#pragma once

#include <functional>
#include <map>
#include <unordered_set>

#include "collect/trace/trace_writer.hpp"

namespace kprof::collect {

/// Finds the launch that a graph's activity record belongs to when its correlation id does not say. Before
/// 13.1 Update 1, CUPTI may give wrong ids to the kernels of a graph that an earlier trace has seen.
///
/// It holds such records, and the launches of their graph that have no correctly labelled kernel. Launches of
/// one executable graph never overlap, so in order of time the records fall into runs, and a run ends where a
/// node comes again. The runs go to the launches in turn. Not thread-safe.
class GraphMatcher {
 public:
  using Part = TracedWork::Part;

  struct Match {
    std::uint64_t launch;
    Part part;
  };

  /// `launch` numbers the launches in the program's order. `called` is when, in the session's time.
  void add_launch(std::uint32_t graph, std::uint64_t launch, std::int64_t called);
  /// It takes no more records.
  void remove_launch(std::uint32_t graph, std::uint64_t launch);
  /// Whether a launch of this graph may take a record. If not, the record counts as unmatched.
  bool expects(const nvidia::Activity& record);
  /// Holds an expected record, which arrived at `tick`.
  void add_record(Part part, std::uint64_t tick);

  /// Matches the records that arrived by `tick`, and those that ran before them. A graph's first match goes
  /// only to a launch that `is_overdue`: where ids are right, the records are those of unselected launches.
  std::vector<Match> match(std::uint64_t tick, const std::function<bool(std::uint64_t launch)>& is_overdue);

  /// Whether records are held that may be this launch's.
  [[nodiscard]] bool holds_records_for(std::uint32_t graph, std::uint64_t launch) const;
  /// How many records no launch has taken. Those of launches that were not selected are among them.
  [[nodiscard]] std::uint64_t unmatched() const { return unmatched_; }

 private:
  struct Held {
    Part part;
    std::uint64_t tick;
  };
  struct Graph {
    std::map<std::uint64_t, std::int64_t> launches;  // with the time of each call
    std::vector<Held> held;
    bool has_matched = false;
    // The first launch has the records of these nodes.
    std::unordered_set<std::uint64_t> nodes;
  };

  std::size_t match_run(Graph& graph, std::size_t first, std::size_t last, std::vector<Match>& matches);

  std::map<std::uint32_t, Graph> graphs_;
  std::uint64_t unmatched_ = 0;
};

}  // namespace kprof::collect
