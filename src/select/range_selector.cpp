#include "base/recent_counts.hpp"
#include "base/text/strings.hpp"
#include "select/filter_data.hpp"
#include "select/no_match.hpp"
#include "select/selector.hpp"

namespace kprof::select {

struct RangeSelector::State {
  RangeFilter filter;
  Matcher matcher;

  base::Mutex mutex;
  base::RecentCounts entries KPROF_GUARDED_BY(mutex);  ///< Of outermost matching ranges, by name.
  SeenNames names KPROF_GUARDED_BY(mutex);
  std::uint64_t seen KPROF_GUARDED_BY(mutex) = 0;
  std::uint64_t matched KPROF_GUARDED_BY(mutex) = 0;
  bool any_selected KPROF_GUARDED_BY(mutex) = false;
};

RangeSelector::RangeSelector(const RangeFilter& filter) : state_(std::make_unique<State>()) {
  state_->filter = filter;
}

RangeSelector::~RangeSelector() = default;

bool RangeSelector::matches(const Path& path) {
  State& state = *state_;
  const auto& filter = state.filter.data();
  const bool named = filter.names.empty() || state.matcher.matches_any(filter.names, path, path.size());
  if (!path.empty() && named && !state.matcher.matches_any(filter.excludes, path, path.size())) return true;
  const base::Lock lock(state.mutex);
  if (state.matched == 0) state.names.add(path);
  return false;
}

RangeChoice RangeSelector::choose(std::string_view name, bool matches, const RangeChoice& parent) {
  State& state = *state_;
  const auto& filter = state.filter.data();
  const base::Lock lock(state.mutex);
  ++state.seen;
  if (!matches) return {false, parent.outermost};
  ++state.matched;
  if (parent.outermost) return {*parent.outermost, parent.outermost};

  const bool selected =
      !(filter.skip || filter.count) || within_count(filter, state.entries.count(text::stable_hash(name)));
  state.any_selected = state.any_selected || selected;
  return {selected, selected};
}

std::vector<Diagnostic> RangeSelector::diagnostics() const {
  State& state = *state_;
  std::vector<Diagnostic> all = state.matcher.diagnostics();
  const base::Lock lock(state.mutex);
  if (!state.any_selected && is_set(state.filter)) {
    all.push_back(no_range_matched(state.filter, state.seen, state.matched, state.names.all()));
  }
  return all;
}

}  // namespace kprof::select
