#include <algorithm>
#include <atomic>

#include "base/recent_counts.hpp"
#include "base/text/numbered_names.hpp"
#include "base/text/strings.hpp"
#include "select/filter_data.hpp"
#include "select/no_match.hpp"
#include "select/selector.hpp"

namespace kprof::select {
namespace {

// Under `step *`, "step 1" and "step 2" are entries of one range.
std::uint64_t key_to_count_by(std::string_view name, const Patterns& patterns) {
  const auto ends_in_star = [](const Pattern& each) { return has_star(each) && each.text.back() == '*'; };
  if (std::none_of(patterns.begin(), patterns.end(), ends_in_star)) return text::stable_hash(name);
  return text::stable_hash(text::with_stars_for_numbers(name));
}

}  // namespace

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
  std::atomic<bool> matched_outside_window{false};
};

RangeSelector::RangeSelector(const RangeFilter& filter) : state_(std::make_unique<State>()) {
  state_->filter = filter;
}

RangeSelector::~RangeSelector() = default;

bool RangeSelector::matches(const Path& path, bool is_nvtx, const char* domain) {
  State& state = *state_;
  const auto& filter = state.filter.data();
  if (path.empty()) return false;
  Path qualified = domain != nullptr ? path : Path();
  Path labelled = qualified;
  if (domain != nullptr) {
    qualified.back().insert(0, std::string(domain) + "@");
    labelled.back().append("{nvtx_domain=").append(domain).append("}");
  }
  const auto any_matches = [&](const Patterns& patterns, RegexReads reads) {
    return state.matcher.matches_any(patterns, path, path.size(), reads) ||
           state.matcher.matches_any(patterns, qualified, qualified.size(), reads) ||
           (domain != nullptr && spell_end_of(patterns, text::join(labelled, "/")));
  };
  // Otherwise `regex:^layer` would also select every range that a library pushes inside a layer.
  const RegexReads reads = is_nvtx ? RegexReads::path_if_it_has_a_slash : RegexReads::any_path;
  if ((filter.names.empty() || any_matches(filter.names, reads)) &&
      !any_matches(filter.excludes, RegexReads::any_path))
    return true;
  const base::Lock lock(state.mutex);
  if (state.matched == 0) state.names.add(path.back());
  return false;
}

void RangeSelector::note_match_outside_window() { state_->matched_outside_window = true; }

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

  const bool selected = !(filter.skip || filter.count) ||
                        within_count(filter, state.entries.count(key_to_count_by(name, filter.names)));
  state.any_selected = state.any_selected || selected;
  return {selected, selected};
}

std::vector<Diagnostic> RangeSelector::diagnostics(bool hears_nvtx) const {
  State& state = *state_;
  std::vector<Diagnostic> all = state.matcher.diagnostics();
  const base::Lock lock(state.mutex);
  if (state.any_selected || !is_set(state.filter)) return all;
  if (state.matched == 0 && state.matched_outside_window) {
    all.push_back(no_range_in_window());
  } else if (state.matched == 0 && !state.filter.data().names.empty() && !state.nvtx_names.all().empty()) {
    all.push_back(no_nvtx_range_matched(state.filter, state.names.all()));
  } else if (state.seen == 0) {
    all.push_back(no_range_seen(hears_nvtx));
  } else {
    all.push_back(no_range_matched(state.filter, state.seen, state.matched, state.names.all()));
  }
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
