#include "collect/engine/open_ranges.hpp"

#include <algorithm>
#include <unordered_set>

namespace kprof::collect {

// The size of the list if it is not there.
std::size_t ThreadRanges::position_of(std::uint64_t id) const {
  if (!open_.empty() && open_.back().range->id == id) return open_.size() - 1;
  const auto found = std::partition_point(open_.begin(), open_.end(),
                                          [&](const Entry& entry) { return entry.range->id < id; });
  return found != open_.end() && found->range->id == id ? static_cast<std::size_t>(found - open_.begin())
                                                        : open_.size();
}

ThreadRanges::Parent ThreadRanges::as_parent(const Entry& entry) const {
  Parent parent{entry.range->id, entry.range->scope, entry.range->choice, {}};
  if (!entry.lost_an_ancestor) return parent;
  parent.scope = entry.outside;
  for (std::uint64_t id = parent.id; id != 0; id = open_[position_of(id)].parent_id)
    parent.still_open.push_back(open_[position_of(id)].range->scope);
  std::reverse(parent.still_open.begin(), parent.still_open.end());
  return parent;
}

ThreadRanges::Parent ThreadRanges::innermost(Origin origin) const {
  const base::Lock lock(mutex_);
  for (auto entry = open_.rbegin(); entry != open_.rend(); ++entry) {
    // An ordinary range does not say which task it is in, so it joins the task that is taken to be running.
    const bool may_hold =
        origin == Origin::task
            ? entry->range->scope->origin != Origin::task
            : is_chain_ || (current_ && entry->range->scope->path_hash == current_->path_hash);
    if (may_hold) return as_parent(*entry);
  }
  return {};
}

std::optional<ThreadRanges::Parent> ThreadRanges::find(std::uint64_t id) const {
  const base::Lock lock(mutex_);
  const std::size_t position = position_of(id);
  return position != open_.size() ? std::optional(as_parent(open_[position])) : std::nullopt;
}

bool ThreadRanges::add(const RangePointer& range, std::uint64_t parent_id, const std::atomic<bool>& running) {
  const base::Lock lock(mutex_);
  if (!running) return false;
  const std::size_t parent = position_of(parent_id);
  Entry entry{range, 0, range->scope->parent, false};
  if (parent != open_.size()) entry = {range, parent_id, open_[parent].outside, false};

  const bool nests = open_.empty() || (is_chain_ && parent == open_.size() - 1);
  std::uint64_t ancestor = entry.parent_id;
  for (auto other = open_.rbegin(); !nests && thread != 0 && other != open_.rend(); ++other) {
    if (other->range->id == ancestor) {
      ancestor = other->parent_id;
    } else {
      other->range->overlaps_another = range->overlaps_another = true;
    }
  }

  open_.push_back(std::move(entry));
  if (range->choice.selected) selected_.push_back(range);
  if (!range->scope->match.is_incidental) ++not_incidental_;
  is_chain_ = nests;
  update_current(range->scope);
  return true;
}

// Where tasks interleave, the one that last opened or ended a range is taken to be running, in this scope.
void ThreadRanges::update_current(ScopePointer of_running_task) {
  version_.fetch_add(1, std::memory_order_relaxed);
  is_empty_.store(open_.empty(), std::memory_order_relaxed);
  current_ = open_.empty() ? nullptr : is_chain_ ? open_.back().range->scope : std::move(of_running_task);
}

void ThreadRanges::mark_overlaps_at_end(OpenRange& range) {
  const base::Lock lock(mutex_);
  for (std::size_t later = position_of(range.id) + 1; later < open_.size(); ++later)
    open_[later].range->overlaps_another = range.overlaps_another = true;
}

bool ThreadRanges::remove(const OpenRange& range) {
  const base::Lock lock(mutex_);
  const std::size_t position = position_of(range.id);
  if (position == open_.size()) return false;
  for (std::size_t later = position + 1; later < open_.size(); ++later) {
    open_[later].lost_an_ancestor = true;
    if (open_[later].parent_id == range.id) open_[later].parent_id = open_[position].parent_id;
  }
  if (range.scope->origin == Origin::nvtx_start && (position + 1 < open_.size() || !labels.is_empty()))
    has_outlived_a_start_ = true;
  if (!range.scope->match.is_incidental) --not_incidental_;
  if (range.choice.selected)
    selected_.erase(std::prev(std::find(selected_.rbegin(), selected_.rend(), open_[position].range).base()));
  open_.erase(open_.begin() + static_cast<std::ptrdiff_t>(position));
  const auto branches = [](const Entry& entry, const Entry& next) {
    return next.parent_id != entry.range->id;
  };
  is_chain_ = is_chain_ || std::adjacent_find(open_.begin(), open_.end(), branches) == open_.end();
  update_current(range.scope->parent);
  return true;
}

std::vector<RangePointer> ThreadRanges::all() const {
  const base::Lock lock(mutex_);
  std::vector<RangePointer> ranges;
  for (const Entry& entry : open_) ranges.push_back(entry.range);
  return ranges;
}

std::vector<PathStep> ThreadRanges::path() const {
  ScopePointer scope = visit_selected([](const RangePointer&) {});
  std::vector<PathStep> steps(scope ? scope->depth : 0);
  for (; scope; scope = scope->parent) steps[scope->depth - 1].scope = scope;
  const base::Lock lock(mutex_);
  std::unordered_multiset<std::string_view> started;
  for (const Entry& entry : open_) {
    const OpenRange& range = *entry.range;
    if (range.scope->origin == Origin::nvtx_start) started.insert(range.scope->name);
    if (range.scope->depth <= steps.size() && steps[range.scope->depth - 1].scope == range.scope)
      steps[range.scope->depth - 1] = {range.scope, range.id, range.labels};
  }
  const auto has_ended = [&](const PathStep& step) {
    return step.scope->origin == Origin::nvtx_start && started.extract(step.scope->name).empty();
  };
  steps.erase(std::remove_if(steps.begin(), steps.end(), has_ended), steps.end());
  return steps;
}

std::uint64_t ThreadRanges::newest_for(const Context& context, bool with_incidental) const {
  const bool lends_incidental = with_incidental && launches_on == &context;
  const base::Lock lock(mutex_);
  for (auto entry = open_.rbegin(); entry != open_.rend(); ++entry) {
    const OpenRange& range = *entry->range;
    const Context* own = range.context;
    if (range.scope->match.is_incidental ? lends_incidental : own == nullptr || own == &context)
      return range.id;
  }
  return lends_incidental && !labels.is_empty() ? 1 : 0;  // a label has no id, and counts as the oldest range
}

std::shared_ptr<ThreadRanges> OpenRanges::of_thread(ThreadId thread) {
  const base::Lock lock(mutex_);
  threads_.erase(
      std::remove_if(threads_.begin(), threads_.end(), [](const auto& each) { return each.expired(); }),
      threads_.end());
  for (const auto& each : threads_) {
    if (auto known = each.lock(); known && known->thread == thread) return known;
  }
  auto ranges = std::make_shared<ThreadRanges>(thread);
  threads_.push_back(ranges);
  return ranges;
}

std::vector<std::shared_ptr<ThreadRanges>> OpenRanges::threads() const {
  const base::Lock lock(mutex_);
  std::vector<std::shared_ptr<ThreadRanges>> alive;
  for (const auto& each : threads_) {
    if (auto ranges = each.lock()) alive.push_back(std::move(ranges));
  }
  return alive;
}

std::vector<RangePointer> OpenRanges::all() const {
  std::vector<RangePointer> ranges;
  for (const auto& thread : threads()) {
    for (RangePointer& range : thread->all()) ranges.push_back(std::move(range));
  }
  std::sort(ranges.begin(), ranges.end(),
            [](const RangePointer& a, const RangePointer& b) { return a->id < b->id; });
  return ranges;
}

std::optional<ThreadRanges::Parent> OpenRanges::find(std::uint64_t id) const {
  for (const auto& thread : threads()) {
    if (auto found = thread->find(id)) return found;
  }
  return std::nullopt;
}

// It allocates nothing, since it is on the path of a launch that may yet be filtered out.
std::shared_ptr<ThreadRanges> OpenRanges::lender_for(const ThreadRanges& own, const Context& context) const {
  if (!own.has_only_incidental()) return nullptr;
  const bool with_incidental = own.is_empty();
  const base::Lock lock(mutex_);
  std::shared_ptr<ThreadRanges> chosen;
  std::uint64_t newest = 0;
  for (const auto& each : threads_) {
    auto ranges = each.lock();
    const std::uint64_t id = ranges && ranges->thread != 0 ? ranges->newest_for(context, with_incidental) : 0;
    if (id <= newest) continue;
    newest = id;
    chosen = std::move(ranges);
  }
  return chosen;
}

}  // namespace kprof::collect
