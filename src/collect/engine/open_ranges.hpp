#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "collect/core/collector.hpp"
#include "collect/core/outcome.hpp"
#include "collect/engine/label_stack.hpp"
#include "collect/sync/arbiter.hpp"
#include "select/selector.hpp"

// Which ranges are open, and on which thread. Nothing here calls CUDA, CUPTI or a collector.
namespace kprof::collect {

/// What a range is owed, and by whom.
struct Binding {
  enum class State : std::uint8_t {
    label,     ///< No record is owed.
    waiting,   ///< It waits for its first launch, to learn its context.
    opening,   ///< Its own thread is about to give it to a collector.
    measured,  ///< `collector` measures it.
    refused,   ///< Its record will say `refusal`.
  };

  State state = State::label;
  std::shared_ptr<BoundRange> bound;
  std::shared_ptr<Collector> collector;
  Outcome refusal;
  std::uint64_t launches = 0;
  bool told_of_other_context = false;
};

class ThreadRanges;

/// One entry of a range, from its start to its end, whether it is measured or only a label.
struct OpenRange {
  // These do not change once it is listed.
  std::uint64_t id = 0;  ///< Rises with each range of the process, from 1.
  ScopePointer scope;
  select::RangeChoice choice;
  std::shared_ptr<ThreadRanges> owner;
  Labels labels;

  /// Null until it is known.
  std::atomic<Context*> context{nullptr};
  std::atomic<bool> overlaps_another{false};
  /// Held while it is given to a collector or taken back, which may wait for the GPU. A launch takes it only
  /// to give a waiting range its context.
  base::Mutex transition{base::Rank::range_transition};
  base::Mutex mutex;
  Binding binding KPROF_GUARDED_BY(mutex);
};

using RangePointer = std::shared_ptr<OpenRange>;

/// One of the ranges that a thread is in.
struct PathStep {
  ScopePointer scope;
  std::uint64_t range_id = 0;  ///< Zero for a label on the LabelStack, and for another thread's range.
  Labels labels;
};

/// The open ranges of one thread, or the profiler windows. They are a stack, except that any range may end
/// first, and that the ranges of tasks make it a tree. Thread-safe, since a range may end on another thread.
class ThreadRanges {
 public:
  explicit ThreadRanges(ThreadId id) : thread(id) {}

  /// What a new range goes inside.
  struct Parent {
    std::uint64_t id = 0;  ///< Zero if there is none.
    ScopePointer scope;
    select::RangeChoice choice;
    /// Set if a range in the scope's path has ended. The new path is then these names below `scope`.
    std::vector<ScopePointer> still_open;
  };
  /// For a range of this origin: the innermost range that is not another task's.
  [[nodiscard]] Parent innermost(Origin origin) const;
  /// Nothing unless that range is open here.
  [[nodiscard]] std::optional<Parent> find(std::uint64_t id) const;

  /// Lists the range, unless `running` is off. Ranges that overlap without nesting are marked so.
  bool add(const RangePointer& range, std::uint64_t parent_id, const std::atomic<bool>& running);
  /// Marks the ranges that outlast this one, and it too if there are any. Call it before the range's end.
  void mark_overlaps_at_end(OpenRange& range);
  /// Returns whether it was listed.
  bool remove(const OpenRange& range);
  /// Oldest first.
  [[nodiscard]] std::vector<RangePointer> all() const;

  /// The ranges that a launch would be in now, the outermost first, less started NVTX ranges that have ended.
  [[nodiscard]] std::vector<PathStep> path() const;

  [[nodiscard]] bool is_empty() const {
    return is_empty_.load(std::memory_order_relaxed) && labels.is_empty();
  }
  [[nodiscard]] bool has_only_incidental() const { return not_incidental_ == 0; }
  /// Whether a started NVTX range has ever ended before a range inside it, whose scope then still names it.
  [[nodiscard]] bool has_outlived_a_start() const { return has_outlived_a_start_; }
  /// Changes whenever a range is listed or removed.
  [[nodiscard]] std::uint64_t version() const { return version_.load(std::memory_order_relaxed); }
  /// The id of the newest range that could take a launch on this context, or zero.
  [[nodiscard]] std::uint64_t newest_for(const Context& context, bool with_incidental) const;
  /// Calls `visit` with each selected range, oldest first, and returns the scope that the thread is in.
  template <class Visit>
  ScopePointer visit_selected(Visit visit) const {
    const ScopePointer label = labels.innermost();
    const base::Lock lock(mutex_);
    for (const RangePointer& range : selected_) visit(range);
    return label ? label : current_;
  }

  const ThreadId thread;
  /// Only for its own thread.
  ScopeCache scopes;
  LabelStack labels;
  /// The context of the thread's latest launch. Only launches on it can be in the thread's incidental ranges.
  std::atomic<const Context*> launches_on{nullptr};

 private:
  struct Entry {
    RangePointer range;
    std::uint64_t parent_id;  // its nearest ancestor that is open on this thread, or zero
    ScopePointer outside;     // the scope that its outermost ancestor on this thread is in
    bool lost_an_ancestor;
  };
  [[nodiscard]] std::size_t position_of(std::uint64_t id) const KPROF_REQUIRES(mutex_);
  [[nodiscard]] Parent as_parent(const Entry& entry) const KPROF_REQUIRES(mutex_);
  void update_current(ScopePointer of_running_task) KPROF_REQUIRES(mutex_);

  std::atomic<bool> is_empty_{true};
  std::atomic<int> not_incidental_{0};
  std::atomic<bool> has_outlived_a_start_{false};
  std::atomic<std::uint64_t> version_{0};
  mutable base::Mutex mutex_{base::Rank::thread_ranges};
  std::vector<Entry> open_ KPROF_GUARDED_BY(mutex_);  // in the order of their ids
  std::vector<RangePointer> selected_ KPROF_GUARDED_BY(mutex_);
  bool is_chain_ KPROF_GUARDED_BY(mutex_) = true;  // each is inside the one before it
  ScopePointer current_ KPROF_GUARDED_BY(mutex_);
};

/// The open ranges of all threads. Thread-safe.
class OpenRanges {
 public:
  /// It lasts as long as its thread or one of its ranges holds it.
  std::shared_ptr<ThreadRanges> of_thread(ThreadId thread);
  /// Oldest first.
  [[nodiscard]] std::vector<RangePointer> all() const;
  [[nodiscard]] std::optional<ThreadRanges::Parent> find(std::uint64_t id) const;
  /// A thread with no range of its own works for the thread that last opened one on its context, as
  /// autograd's thread does. Incidental ranges do not stop it from working for a thread that has others. Null
  /// if there is none.
  [[nodiscard]] std::shared_ptr<ThreadRanges> lender_for(const ThreadRanges& own,
                                                         const Context& context) const;

 private:
  [[nodiscard]] std::vector<std::shared_ptr<ThreadRanges>> threads() const;

  mutable base::Mutex mutex_{base::Rank::all_ranges};
  std::vector<std::weak_ptr<ThreadRanges>> threads_ KPROF_GUARDED_BY(mutex_);
};

}  // namespace kprof::collect
