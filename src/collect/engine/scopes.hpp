#pragma once

#include "collect/engine/collectors.hpp"
#include "collect/engine/engine_thread.hpp"
#include "collect/engine/scope_matcher.hpp"

namespace kprof::collect {

/// A session's ranges and profiler windows: it selects them, gives them to a collector once their context is
/// known, and takes them back when they end.
///
/// A range stays listed until its collector has closed it. So whoever ends all ranges, for the end of a
/// session or of a context, also waits for those that other threads are opening or closing. Thread-safe.
class Scopes {
 public:
  /// Ranges deeper than this are left out, since each record holds its whole path.
  static constexpr std::size_t deepest = 256;

  /// `replayed_captures` is null unless a graph's launch enters the ranges that were captured in it.
  Scopes(std::uint64_t engine_id, Recorder& recorder, Contexts& contexts, Collectors& collectors,
         const RangeFilter& filter, select::LaunchSelector& launch_selector, bool from_start, NvtxUse nvtx,
         Captures* replayed_captures);

  void start() { running_ = true; }
  /// Opens no more ranges, and ends those that are open for this reason, which is a literal.
  void stop(const char* reason);
  [[nodiscard]] bool is_running() const { return running_; }

  struct Opening {
    std::string_view name;
    const Label* labels = nullptr;
    std::size_t label_count = 0;
    /// For a task's range: the id of the task's innermost range, or zero.
    std::optional<std::uint64_t> task_parent;
    /// For one run of Session::measure.
    ContextState* measured_on = nullptr;
    /// For an NVTX range.
    Origin origin = Origin::range;
    const char* domain = nullptr;
  };
  /// Null unless the session is running.
  RangePointer open(Thread& thread, const Opening& opening);
  /// Puts an NVTX range on the thread's LabelStack and returns true, unless it has to be opened instead.
  bool push_label(Thread& thread, const char* name, const char* domain);
  /// With `discard` it leaves no record.
  void close(OpenRange& range, bool discard = false);
  void open_window();
  void close_window();
  /// Ends the ranges of a context, except those of the thread `spared`.
  void cut_short(const Context& context, const std::string& reason, std::optional<ThreadId> spared = {});
  /// Takes a context's ranges from their collector, because a measurement begins inside them.
  void make_way_for_measurement(const Context& context, ThreadId measuring);

  /// The ranges around a launch, copy or memset.
  struct Surroundings {
    ScopePointer scope;  ///< Null outside every range.
    bool in_selected_range = false;
    /// False if `from_start` is off and no profiler window is open.
    bool is_profiling = false;
    std::shared_ptr<ThreadRanges> own;     ///< The thread's ranges. Null if no thread can have any.
    std::shared_ptr<ThreadRanges> lender;  ///< Those of the thread that it works for, or null.

    /// The lender's ranges, and then the thread's own.
    [[nodiscard]] std::vector<PathStep> path() const;
  };
  /// For a launch, it first binds the ranges that were waiting for one, and then counts it in each.
  Surroundings enter(Thread& thread, ContextState& context, bool is_launch);
  /// Adds the ranges among those that `collector` measures on this context.
  void list_measured(const Surroundings& around, const Context& context, const Collector& collector,
                     std::vector<std::shared_ptr<BoundRange>>& ranges) const;

  /// The ranges that a graph's node would be in, were it made now on this thread. It makes no call to CUDA.
  std::vector<PathStep> path_for_node(Thread& thread);
  /// For the ranges that a graph replays: the scope with the name of `like` below `parent`, and one entry of
  /// it.
  ScopePointer find_below(ScopeCache& cache, const ScopePointer& parent, const Scope& like) const {
    return cache.find(parent, like.name, like.origin, matcher_, like.domain);
  }
  select::RangeChoice count_entry(const Scope& scope, const select::RangeChoice& parent) {
    return selector_.choose(scope.name, scope.match.by_range_filter, parent);
  }

  /// False if `from_start` is off and no profiler window is open.
  [[nodiscard]] bool is_profiling() const { return from_start_ || open_window_ != 0; }
  const std::shared_ptr<ThreadRanges>& ranges_of(Thread& thread);
  /// What a range opened now on this thread would be called.
  std::shared_ptr<const model::Subject> subject_for(Thread& thread, std::string_view name, Labels labels);
  /// The id that the next range will have at the least.
  static std::uint64_t next_range_id();
  [[nodiscard]] bool has_had_window() const { return windows_opened_ != 0; }
  [[nodiscard]] std::vector<Diagnostic> diagnostics() const {
    return selector_.diagnostics(nvtx_ != NvtxUse::none);
  }
  [[nodiscard]] std::optional<Diagnostic> nvtx_not_selected() const {
    return nvtx_ == NvtxUse::labels ? selector_.nvtx_not_selected() : std::nullopt;
  }

 private:
  struct Window {
    std::uint64_t number = 0;
    bool selected = false;
    bool saw_work = false;
    std::uint64_t first_later_id = 0;  ///< Set as it closes. Another thread may open the next window at once.
  };

  ThreadRanges::Parent parent_of(ThreadRanges& ranges, const Opening& opening);
  select::RangeChoice choose(const Thread& thread, const Scope& scope, const select::RangeChoice& parent,
                             const ContextState* context);
  template <class Visit>
  ScopePointer visit_ranges(const Surroundings& around, Visit visit);
  void owe_record(OpenRange& range, Binding::State state, Outcome refusal);
  void add_window(ContextState& context);
  void bind_waiting(const ThreadRanges* ranges, ContextState& context, bool with_windows);
  void bind(OpenRange& range, ContextState& context);
  void end(OpenRange& range, const std::string& cut_short, bool discard = false);
  void withdraw_from_collector(OpenRange& range);
  std::optional<Window> take_window();
  void record_if_idle(const std::optional<Window>& window);
  template <class Visit>
  void visit_windows(const Context& context, Visit visit) const;

  const std::uint64_t engine_id_;
  Recorder& recorder_;
  Contexts& contexts_;
  Collectors& collectors_;
  select::RangeSelector selector_;
  const Scope::Matcher matcher_;
  const bool from_start_;
  const NvtxUse nvtx_;
  Captures* const counted_captures_;  // null unless skip and count apply to the replays of captured ranges

  OpenRanges open_;
  const std::shared_ptr<ThreadRanges> windows_ = open_.of_thread(0);
  const ScopePointer window_scope_;
  std::atomic<bool> running_{false};
  std::atomic<const char*> stopped_because_{""};
  std::atomic<int> waiting_{0};  // ranges in that state
  std::atomic<std::uint64_t> windows_opened_{0};
  std::atomic<std::uint64_t> open_window_{0};  // its number, or zero
  std::atomic<int> listed_{0};                 // ranges of threads

  base::Mutex window_mutex_{base::Rank::all_ranges};
  std::optional<Window> window_ KPROF_GUARDED_BY(window_mutex_);
};

}  // namespace kprof::collect
