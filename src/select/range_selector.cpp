#include <unordered_map>

#include "select/filter_data.hpp"
#include "select/no_match.hpp"
#include "select/selector.hpp"

namespace kprof::select {

struct RangeSelector::State {
  RangeFilter filter;
  Matcher matcher;
  std::unordered_map<std::string, std::uint64_t> entries;  ///< Of outermost matching ranges, by name.
  SeenNames names;
  std::uint64_t seen = 0;
  std::uint64_t matched = 0;
  bool any_selected = false;
};

RangeSelector::RangeSelector(const RangeFilter& filter) : state_(std::make_unique<State>()) {
  state_->filter = filter;
}

RangeSelector::~RangeSelector() = default;

RangeChoice RangeSelector::choose(const Path& path, const RangeChoice& parent) {
  State& state = *state_;
  const auto& filter = state.filter.data();
  ++state.seen;
  const bool named = filter.names.empty() || state.matcher.matches_any(filter.names, path, path.size());
  if (path.empty() || !named || state.matcher.matches_any(filter.excludes, path, path.size())) {
    if (state.matched == 0) state.names.add(path);
    return {false, parent.outermost};
  }
  ++state.matched;
  if (parent.outermost) return {*parent.outermost, parent.outermost};

  const bool selected = !(filter.skip || filter.count) || within_count(filter, state.entries[path.back()]++);
  state.any_selected = state.any_selected || selected;
  return {selected, selected};
}

std::vector<Diagnostic> RangeSelector::diagnostics() const {
  const State& state = *state_;
  std::vector<Diagnostic> all = state.matcher.diagnostics();
  if (!state.any_selected && is_set(state.filter)) {
    all.push_back(no_range_matched(state.filter, state.seen, state.matched, state.names.all()));
  }
  return all;
}

}  // namespace kprof::select
