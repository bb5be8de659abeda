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
  SeenNames nvtx_names KPROF_GUARDED_BY(mutex);
  std::uint64_t seen KPROF_GUARDED_BY(mutex) = 0;
  std::uint64_t matched KPROF_GUARDED_BY(mutex) = 0;
  bool any_selected KPROF_GUARDED_BY(mutex) = false;
};

RangeSelector::RangeSelector(const RangeFilter& filter) : state_(std::make_unique<State>()) {
  state_->filter = filter;
}

RangeSelector::~RangeSelector() = default;

bool RangeSelector::matches(const Path& path, const char* domain) {
  State& state = *state_;
  const auto& filter = state.filter.data();
  if (path.empty()) return false;
  Path qualified = domain != nullptr ? path : Path();
  if (domain != nullptr) qualified.back().insert(0, std::string(domain) + "@");
  const auto any_matches = [&](const Patterns& patterns) {
    return state.matcher.matches_any(patterns, path, path.size()) ||
           state.matcher.matches_any(patterns, qualified, qualified.size());
  };
  if ((filter.names.empty() || any_matches(filter.names)) && !any_matches(filter.excludes)) return true;
  const base::Lock lock(state.mutex);
  if (state.matched == 0) state.names.add(path.back());
  return false;
}

void RangeSelector::note_nvtx(const std::string& name) {
  const base::Lock lock(state_->mutex);
  state_->nvtx_names.add(name);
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
  if (state.any_selected || !is_set(state.filter)) return all;
  const bool missed_nvtx =
      state.matched == 0 && !state.filter.data().names.empty() && !state.nvtx_names.all().empty();
  all.push_back(missed_nvtx ? no_nvtx_range_matched(state.filter, state.names.all())
                            : no_range_matched(state.filter, state.seen, state.matched, state.names.all()));
  return all;
}

std::optional<Diagnostic> RangeSelector::nvtx_not_selected() const {
  const base::Lock lock(state_->mutex);
  const std::vector<std::string> names = state_->nvtx_names.all();
  if (names.empty() || !state_->filter.data().names.empty()) return std::nullopt;
  return Diagnostic{
      "nvtx_not_selected",
      "an NVTX range is measured only if the range filter names it; the program has " + some_names(names),
      "Select some with `kprof run --range NAME`, KPROF_RANGE or Options::ranges. `regex:.` selects all."};
}

}  // namespace kprof::select
