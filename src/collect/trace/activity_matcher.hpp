#pragma once

#include <deque>
#include <map>
#include <unordered_map>
#include <utility>

#include "collect/trace/graph_matcher.hpp"
#include "collect/trace/trace_writer.hpp"

namespace kprof::collect {

/// What a wait for the GPU, and the flush after it, have shown.
struct DrainResult {
  std::uint64_t since = 0;  ///< ActivityMatcher::clock before the wait.
  std::vector<const Context*> idle;
  bool faulted = false;        ///< One of them is idle because a kernel faulted.
  bool failed = false;         ///< A wait failed, and told nothing of its context.
  bool all_delivered = false;  ///< CUPTI holds no buffer from before the flush.
  bool last = false;           ///< No more activity records will come.
};

/// What it takes to recognise a graph launch's records without their correlation id.
struct GraphCall {
  std::uint32_t graph = 0;  ///< As in Activity::graph. Zero if it is not known.
  std::int64_t time = 0;    ///< Of the call, in CUPTI's time.
};

/// Ties activity records to the calls that made them, and decides when nothing more can come that would
/// change a call's records. Calls and ranges are written in the program's order, as far as that can be.
///
/// CUPTI delivers late and out of order, says neither how many nodes a graph has nor which records it
/// dropped, and gives none for an empty copy. Not thread-safe; it makes no CUDA or CUPTI call.
class ActivityMatcher {
 public:
  /// A call whose record is late holds up the later calls, until more than this many are waiting.
  static constexpr std::size_t most_waiting = 65536;
  /// How many periodic flushes a call waits for an activity record that may never come.
  static constexpr std::uint64_t patience = 50;

  /// Counts since the last `take_losses`.
  struct Losses {
    std::uint64_t dropped = 0;    ///< Activity records, by CUPTI's own count.
    std::uint64_t untraced = 0;   ///< Calls without times.
    std::uint64_t cut_short = 0;  ///< Buffers with an incomplete record.
    std::uint64_t unmatched = 0;  ///< Records of graphs that may belong to a launch which lacks them.
  };

  explicit ActivityMatcher(TraceWriter& writer) : writer_(writer) {}

  void open(const std::shared_ptr<BoundRange>& range);
  /// With `unheard`, the range may hold calls that the matcher was never told of.
  void close(const std::shared_ptr<BoundRange>& range, bool unheard = false);
  void begin(Work work, GraphCall graph = {});
  void end(std::uint32_t correlation, bool succeeded);
  void receive(const nvidia::ActivityBatch& batch);
  /// All the work so far of this context has ended.
  void note_idle(const Context& context);
  void note_fault(const Context& context);
  /// Follows each periodic flush.
  void tick();

  /// Writes the records of the calls and ranges that are complete without any wait for the GPU.
  void write_ready();
  /// Writes the records that a wait for the GPU has completed. Returns false if some of the work that it
  /// waited for is still unwritten.
  bool write_drained(const DrainResult& drained);

  /// Rises with each call and range of the program, and so puts them in order.
  [[nodiscard]] std::uint64_t clock() const { return clock_; }
  [[nodiscard]] std::size_t backlog() const { return waiting_.size(); }
  [[nodiscard]] std::vector<Context*> busy_contexts() const;
  [[nodiscard]] bool awaits_samples() const;
  /// Whether a launch may still be running.
  bool awaits_launches() { return first_awaited() <= clock_; }
  Losses take_losses() { return std::exchange(losses_, {}); }

 private:
  struct Entry : TracedWork {
    std::uint64_t began = 0;
    std::uint64_t returned = 0;  // zero until it has
    bool succeeded = true;
    bool waited_for = false;
    bool context_faulted = false;
    bool blamed = false;
    std::int64_t not_before = 0;
    std::uint64_t gaps = 0;  // gaps_ as it began
    // For a graph launch:
    std::uint32_t graph = 0;
    bool has_own_kernels = false;  // records that carry its correlation id
    bool has_own_transfers = false;
    bool matched_by_graph = false;
    std::uint64_t unmatched = 0;  // GraphMatcher::unmatched as it began
    // The counts when its latest activity record came, or when it began if none has come:
    std::uint64_t clock = 0;
    std::uint64_t batch = 0;
    std::uint64_t tick = 0;
    std::uint64_t buffers_lent = 0;
  };
  using Entries = std::map<std::uint64_t, Entry>;  // by `began`
  using StreamKey = std::pair<const Context*, std::uintptr_t>;

  struct Closed {
    std::uint64_t clock;
    std::shared_ptr<RangeTotals> totals;
  };

  Entry* owner_of(const nvidia::Activity& activity);
  Entry& entry_of(std::uint64_t began);
  void attach(Entry& entry, TracedWork::Part part);
  void match_graphs(std::uint64_t tick, const std::function<bool(const Entry&)>& is_overdue);
  [[nodiscard]] bool may_lack_nodes(const Entry& entry) const;
  [[nodiscard]] bool followed(const Entry& entry) const;
  [[nodiscard]] bool is_awaited(const Entry& entry) const;
  std::uint64_t first_awaited();
  [[nodiscard]] bool ready(const Entry& entry, std::uint64_t awaited) const;
  [[nodiscard]] bool overtaken(const Entry& entry) const;
  [[nodiscard]] TraceResult result_of(const Entry& entry, bool doubtful) const;
  Entries::iterator write(Entries::iterator at, bool doubtful);
  void write_ranges(std::uint64_t closed_before);
  void write_range(const RangeTotals& totals);
  void forget_history();

  TraceWriter& writer_;
  Entries waiting_;
  Entries passed_over_;  // without activity records, and no longer holding up the rest
  std::unordered_multimap<std::uint32_t, Entry*> by_correlation_;
  std::map<StreamKey, std::uint64_t> latest_traced_;
  std::unordered_map<const BoundRange*, std::shared_ptr<RangeTotals>> ranges_;
  std::deque<Closed> closed_;
  GraphMatcher graphs_;
  std::uint64_t unmatched_counted_ = 0;
  nvidia::BufferLoans loans_;
  Losses losses_;
  std::uint64_t clock_ = 0;
  std::uint64_t batches_ = 0;
  std::uint64_t ticks_ = 0;
  std::uint64_t gaps_ = 0;  // batches that told of missing records
  std::uint64_t awaited_from_ = 0;
  std::uint64_t next_forgetting_ = 0;
};

}  // namespace kprof::collect
