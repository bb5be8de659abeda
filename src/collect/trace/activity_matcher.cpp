#include "collect/trace/activity_matcher.hpp"

#include <algorithm>
#include <tuple>

namespace kprof::collect {
namespace {

template <class Pointer>
bool among(const std::vector<Pointer>& contexts, const Context* context) {
  return std::find(contexts.begin(), contexts.end(), context) != contexts.end();
}

}  // namespace

void ActivityMatcher::open(const std::shared_ptr<BoundRange>& range) {
  (ranges_[range.get()] = std::make_shared<RangeTotals>())->range = range;
}

void ActivityMatcher::close(const std::shared_ptr<BoundRange>& range, bool unheard) {
  const auto known = ranges_.find(range.get());
  if (known == ranges_.end()) return;
  if (unheard) known->second->worst = std::max(known->second->worst, TraceResult::partial);
  closed_.push_back({++clock_, known->second});
}

void ActivityMatcher::begin(Work work, GraphCall graph) {
  ++clock_;
  Entry& entry = waiting_.try_emplace(waiting_.end(), clock_)->second;
  entry.began = clock_;
  entry.not_before = writer_.now();
  entry.gaps = gaps_;
  entry.tick = ticks_;
  entry.graph = graph.graph;
  entry.unmatched = graphs_.unmatched();
  if (graph.graph != 0) graphs_.add_launch(graph.graph, clock_, writer_.session_time({graph.time, 0}).start);
  entry.ranges.reserve(work.ranges.size());
  for (const auto& range : work.ranges) {
    const auto known = ranges_.find(range.get());
    if (known == ranges_.end()) continue;
    ++known->second->awaited;
    entry.ranges.push_back(known->second);
  }
  work.ranges = {};
  entry.work = std::move(work);
  by_correlation_.emplace(entry.work.call.correlation, &entry);
}

void ActivityMatcher::end(std::uint32_t correlation, bool succeeded) {
  for (auto [at, last] = by_correlation_.equal_range(correlation); at != last; ++at) {
    if (at->second->returned != 0) continue;
    at->second->returned = ++clock_;
    at->second->succeeded = succeeded;
    if (!succeeded) graphs_.remove_launch(at->second->graph, at->second->began);
    return;
  }
}

// The driver calls that one runtime call makes share its correlation id.
ActivityMatcher::Entry* ActivityMatcher::owner_of(const nvidia::Activity& activity) {
  const auto unfitness = [&](const Entry* entry) {
    return std::tuple(!entry->succeeded, entry->work.call.kind != activity.kind, !entry->parts.empty(),
                      entry->began);
  };
  Entry* owner = nullptr;
  for (auto [at, last] = by_correlation_.equal_range(activity.correlation); at != last; ++at) {
    if (activity.graph != 0 && at->second->work.call.kind != Kind::graph) continue;  // the id is a wrong one
    if (owner == nullptr || unfitness(at->second) < unfitness(owner)) owner = at->second;
  }
  return owner;
}

void ActivityMatcher::receive(const nvidia::ActivityBatch& batch) {
  ++batches_;
  loans_ = batch.loans;
  losses_.dropped += batch.dropped;
  if (batch.cut_short) ++losses_.cut_short;
  if (batch.dropped > 0 || batch.cut_short || batch.error) ++gaps_;
  for (const nvidia::Activity& activity : batch.activities) {
    writer_.observe(activity);
    Entry* entry = owner_of(activity);
    if (entry == nullptr) {
      if (activity.graph != 0 && graphs_.expects(activity))
        graphs_.add_record(writer_.part_of(activity, nullptr), ticks_);
      continue;
    }
    if (activity.kind != Kind::kernel) {
      entry->has_own_transfers = true;
    } else if (!std::exchange(entry->has_own_kernels, true)) {
      graphs_.remove_launch(entry->graph, entry->began);
      // It was only slow to start, and what it was given came from a launch that was not selected.
      if (std::exchange(entry->matched_by_graph, false)) entry->parts.clear();
    }
    attach(*entry, writer_.part_of(activity, entry->parts.empty() ? entry->work.kernel : nullptr));
  }
}

ActivityMatcher::Entry& ActivityMatcher::entry_of(std::uint64_t began) {
  const auto waiting = waiting_.find(began);
  return waiting != waiting_.end() ? waiting->second : passed_over_.at(began);
}

void ActivityMatcher::attach(Entry& entry, TracedWork::Part part) {
  if (auto node = passed_over_.extract(entry.began)) waiting_.insert(std::move(node));
  entry.parts.push_back(std::move(part));
  entry.clock = clock_;
  entry.batch = batches_;
  entry.tick = ticks_;
  entry.buffers_lent = loans_.lent;
  if (!entry.work.call.is_launch()) return;
  auto& latest = latest_traced_[{entry.work.context, entry.work.call.stream.key()}];
  latest = std::max(latest, entry.began);
}

void ActivityMatcher::match_graphs(std::uint64_t tick, const std::function<bool(const Entry&)>& is_overdue) {
  for (auto& match :
       graphs_.match(tick, [&](std::uint64_t launch) { return is_overdue(entry_of(launch)); })) {
    Entry& entry = entry_of(match.launch);
    if (match.part.activity.kind != Kind::kernel && entry.has_own_transfers) continue;
    entry.matched_by_graph = true;
    attach(entry, std::move(match.part));
  }
}

// Records are matched a whole flush after they came, so that all which ran before them are there too.
void ActivityMatcher::tick() {
  if (++ticks_ >= 2)
    match_graphs(ticks_ - 2, [&](const Entry& entry) { return ticks_ - entry.tick >= patience; });
}

// Whether records that found no launch, or have not found one yet, may be this launch's.
bool ActivityMatcher::may_lack_nodes(const Entry& entry) const {
  if (entry.work.call.kind != Kind::graph || entry.has_own_kernels) return false;
  return entry.unmatched != graphs_.unmatched() || graphs_.holds_records_for(entry.graph, entry.began);
}

void ActivityMatcher::note_idle(const Context& context) {
  for (Entries* entries : {&waiting_, &passed_over_}) {
    for (auto& [began, entry] : *entries)
      entry.waited_for = entry.waited_for || entry.work.context == &context;
  }
}

// CUPTI does not say which kernel faulted. The last kernel either faulted or never ran to its end.
void ActivityMatcher::note_fault(const Context& context) {
  waiting_.merge(passed_over_);
  Entry* last = nullptr;
  for (auto& [began, entry] : waiting_) {
    if (entry.work.context != &context || !entry.work.call.is_launch() || !entry.succeeded) continue;
    entry.context_faulted = true;
    last = &entry;
  }
  if (last != nullptr) last->blamed = true;
}

// A stream keeps its order, so the end of a later launch proves the end of this one.
bool ActivityMatcher::followed(const Entry& entry) const {
  const auto latest = latest_traced_.find({entry.work.context, entry.work.call.stream.key()});
  return latest != latest_traced_.end() && latest->second > entry.began;
}

// A launch that is known to have ended is still awaited for a while: its record may be in the next buffer.
bool ActivityMatcher::is_awaited(const Entry& entry) const {
  if (!entry.work.call.is_launch() || !entry.parts.empty() || !entry.succeeded) return false;
  return ticks_ - entry.tick < patience || !(entry.waited_for || followed(entry));
}

std::uint64_t ActivityMatcher::first_awaited() {
  auto at = waiting_.lower_bound(awaited_from_);
  while (at != waiting_.end() && !is_awaited(at->second)) ++at;
  return awaited_from_ = at != waiting_.end() ? at->first : clock_ + 1;
}

// Any work that overlapped this call was launched before this call's record came. Selected kernels among that
// work are awaited one by one. The records of the rest, and this call's other records, are in buffers that
// CUPTI already had by then.
bool ActivityMatcher::ready(const Entry& entry, std::uint64_t awaited) const {
  if (entry.returned == 0) return false;
  if (entry.parts.empty()) return !entry.succeeded;
  if (awaited <= entry.clock || entry.batch == batches_ || writer_.awaits_samples(entry)) return false;
  if (graphs_.holds_records_for(entry.graph, entry.began)) return false;
  if (ticks_ - entry.tick >= patience) return true;
  return loans_.returned >= entry.buffers_lent && (entry.work.call.kind != Kind::graph || followed(entry));
}

// This call has no activity record yet, and may never get one.
bool ActivityMatcher::overtaken(const Entry& entry) const {
  if (!entry.parts.empty() || entry.returned == 0 || is_awaited(entry)) return false;
  return ticks_ - entry.tick >= patience;
}

void ActivityMatcher::write_ready() {
  std::uint64_t awaited = first_awaited();
  while (!waiting_.empty()) {
    const auto first = waiting_.begin();
    const Entry& entry = first->second;
    const bool crowded = waiting_.size() > most_waiting;
    if (ready(entry, awaited)) {
      write(first, false);
    } else if (crowded && entry.returned != 0 && !entry.parts.empty()) {
      write(first, entry.work.call.kind == Kind::graph && !followed(entry));
    } else if (crowded || overtaken(entry)) {
      passed_over_.insert(waiting_.extract(first));
      awaited = first_awaited();
    } else {
      break;
    }
  }
  write_ranges(waiting_.empty() ? UINT64_MAX : waiting_.begin()->first);
  forget_history();
}

bool ActivityMatcher::write_drained(const DrainResult& drained) {
  waiting_.merge(passed_over_);
  const auto had_returned = [&](const Entry& entry) {
    return entry.returned != 0 && entry.returned <= drained.since;
  };
  for (auto& [began, entry] : waiting_) {
    if (had_returned(entry) && among(drained.idle, entry.work.context)) entry.waited_for = true;
  }
  if (drained.last || drained.all_delivered || clock_ == drained.since)
    match_graphs(ticks_, [&](const Entry& entry) { return drained.last || entry.waited_for; });
  const bool missing = std::any_of(waiting_.begin(), waiting_.end(), [&](const auto& waiting) {
    const Entry& entry = waiting.second;
    return had_returned(entry) && entry.waited_for && entry.succeeded && entry.work.call.is_launch() &&
           entry.parts.empty();
  });

  // A buffer that is still out may be empty, or be held by work that another thread has launched since.
  const bool certain = drained.all_delivered || (!missing && clock_ == drained.since);
  bool all_written = !drained.failed;
  for (auto at = waiting_.begin(); at != waiting_.end();) {
    const Entry& entry = at->second;
    const bool whole = certain || (entry.work.call.kind != Kind::graph && !entry.parts.empty());
    if (drained.last || (entry.waited_for && whole)) {
      at = write(at, drained.last && !(entry.waited_for && drained.all_delivered));
    } else {
      all_written = all_written && !entry.waited_for;
      ++at;
    }
  }
  write_ranges(UINT64_MAX);
  forget_history();
  return all_written;
}

TraceResult ActivityMatcher::result_of(const Entry& entry, bool doubtful) const {
  const bool launch = entry.work.call.is_launch();
  if (!entry.succeeded && entry.parts.empty()) return launch ? TraceResult::refused : TraceResult::traced;
  const auto timed = static_cast<std::size_t>(
      std::count_if(entry.parts.begin(), entry.parts.end(), [](const auto& part) { return part.timed; }));
  const bool cut_short = entry.context_faulted && (timed == 0 || timed < entry.parts.size());
  if (entry.blamed || cut_short) return TraceResult::faulted;
  if (timed == 0 && (launch || !entry.parts.empty())) return TraceResult::lost;
  // A plain launch gives exactly one record. For other calls the number is not known.
  const bool uncounted = entry.work.call.kind != Kind::kernel && (doubtful || entry.gaps != gaps_);
  return uncounted || timed < entry.parts.size() ? TraceResult::partial : TraceResult::traced;
}

ActivityMatcher::Entries::iterator ActivityMatcher::write(Entries::iterator at, bool doubtful) {
  write_ranges(at->first);
  // The entry leaves `waiting_` first, so that an exception from the sink cannot have it written twice.
  const auto next = std::next(at);
  auto node = waiting_.extract(at);
  Entry& entry = node.mapped();
  auto indexed = by_correlation_.equal_range(entry.work.call.correlation).first;
  while (indexed->second != &entry) ++indexed;
  by_correlation_.erase(indexed);
  for (const auto& totals : entry.ranges) --totals->awaited;

  const bool lacks_nodes = may_lack_nodes(entry);
  graphs_.remove_launch(entry.graph, entry.began);
  if (lacks_nodes) {
    losses_.unmatched += graphs_.unmatched() - std::max(entry.unmatched, unmatched_counted_);
    unmatched_counted_ = graphs_.unmatched();
  }
  const TraceResult traced_as = result_of(entry, doubtful || lacks_nodes);
  const bool untimed = std::any_of(entry.parts.begin(), entry.parts.end(), [](auto& p) { return !p.timed; });
  if (traced_as == TraceResult::lost || (traced_as == TraceResult::partial && untimed)) ++losses_.untraced;
  writer_.write(entry, traced_as);

  std::map<std::uint64_t, const RangeTotals*> released;
  for (const auto& totals : entry.ranges) {
    if (totals->held_since != 0 && totals->awaited == 0) released.emplace(totals->held_since, totals.get());
  }
  for (const auto& [closed, totals] : released) write_range(*totals);
  return next;
}

void ActivityMatcher::write_ranges(std::uint64_t closed_before) {
  while (!closed_.empty() && closed_.front().clock < closed_before) {
    const auto [clock, totals] = std::move(closed_.front());
    closed_.pop_front();
    if (totals->awaited > 0) {
      totals->held_since = clock;
    } else {
      write_range(*totals);
    }
  }
}

void ActivityMatcher::write_range(const RangeTotals& totals) {
  ranges_.erase(totals.range.get());
  writer_.write(totals);
}

void ActivityMatcher::forget_history() {
  // Clocks of different GPUs, and of samples and kernels, agree only roughly.
  constexpr std::int64_t margin = 1'000'000'000;
  constexpr std::uint64_t batches_between = 32;
  if (batches_ < next_forgetting_) return;
  next_forgetting_ = batches_ + batches_between;
  std::int64_t needed = waiting_.empty() ? writer_.now() : waiting_.begin()->second.not_before;
  for (const auto& [began, entry] : passed_over_) {
    if (is_awaited(entry)) needed = std::min(needed, entry.not_before);
  }
  for (const auto& [range, totals] : ranges_) {
    if (!totals->covered.empty()) needed = std::min(needed, totals->covered.span().end);
  }
  if (needed > INT64_MIN + margin) writer_.forget_until(needed - margin);

  std::uint64_t oldest = waiting_.empty() ? clock_ : waiting_.begin()->first;
  if (!passed_over_.empty()) oldest = std::min(oldest, passed_over_.begin()->first);
  for (auto at = latest_traced_.begin(); at != latest_traced_.end();)
    at = at->second < oldest ? latest_traced_.erase(at) : std::next(at);
}

std::vector<Context*> ActivityMatcher::busy_contexts() const {
  std::vector<Context*> contexts;
  for (const Entries* entries : {&waiting_, &passed_over_}) {
    for (const auto& [began, entry] : *entries) {
      if (!among(contexts, entry.work.context)) contexts.push_back(entry.work.context);
    }
  }
  return contexts;
}

bool ActivityMatcher::awaits_samples() const {
  return std::any_of(waiting_.rbegin(), waiting_.rend(),
                     [&](const auto& entry) { return writer_.awaits_samples(entry.second); });
}

}  // namespace kprof::collect
