#include <algorithm>
#include <deque>
#include <map>
#include <unordered_map>

#include "select/filter_data.hpp"
#include "select/no_match.hpp"
#include "select/selector.hpp"
#include "text/strings.hpp"

namespace kprof::select {
namespace {

struct LaunchShape {
  Dim3 grid;
  Dim3 block;
  std::uint32_t shared_memory;

  bool operator==(const LaunchShape& other) const {
    return grid == other.grid && block == other.block && shared_memory == other.shared_memory;
  }
};

struct LaunchShapeHash {
  std::size_t operator()(const LaunchShape& shape) const noexcept {
    const std::uint64_t grid =
        shape.grid.x ^ (std::uint64_t{shape.grid.y} << 32) ^ (std::uint64_t{shape.grid.z} << 48);
    return text::mix_hash(grid, (shape.block.size() << 40) ^ (std::uint64_t{shape.shared_memory} << 20));
  }
};

template <class Id>
bool is_listed(const std::vector<Id>& ids, Id id) {
  return ids.empty() || std::find(ids.begin(), ids.end(), id) != ids.end();
}

}  // namespace

struct LaunchSelector::KernelState {
  std::shared_ptr<const Kernel> kernel;  ///< Null for graphs, which are counted as one kernel.
  Step by_name = Step::selected;
  std::uint64_t invocations = 0;
  std::unordered_map<LaunchShape, std::uint64_t, LaunchShapeHash> matches;
};

struct LaunchSelector::State {
  State(const KernelFilter& given, bool replays)
      : owner(given),
        filter(owner.data()),
        replayed(replays),
        to_skip(filter.skip_before_match.value_or(0)) {}

  Step judge_name(const Kernel& kernel) {
    const NameBase base = filter.name_base.value_or(NameBase::function);
    if (!filter.names.empty() && !matcher.matches_any(filter.names, kernel, base)) return Step::name;
    if (matcher.matches_any(filter.excludes, kernel, base)) return Step::exclude;
    if (!replayed || !text::starts_with(kernel.function, "nccl")) return Step::selected;
    // `regex:Kernel` matches NCCL's kernels by accident, and the price of an accident is a hang.
    const bool named = std::any_of(filter.names.begin(), filter.names.end(), [&](const Pattern& pattern) {
      return text::contains(text::lower(pattern.text), "nccl") && matcher.matches(pattern, kernel, base);
    });
    return named ? Step::selected : Step::nccl;
  }

  /// Where a launch ends on its number and its kernel's name alone.
  Step first_steps(const KernelState& kernel) {
    if (to_skip == 0) return kernel.by_name;
    --to_skip;
    return Step::skip_before_match;
  }

  Step judge(KernelState& kernel, const Launch& launch, bool path_admitted) {
    if (const Step step = first_steps(kernel); step != Step::selected) return step;
    if (!path_admitted) return Step::inside;
    if (!is_listed(filter.devices, launch.device)) return Step::device;
    if (!is_listed(filter.streams, launch.stream)) return Step::stream;
    if (kernel.kernel && launch.grid.size() < filter.min_grid_size.value_or(0)) return Step::min_grid_size;
    if (!filter.predicates.empty() && !predicates_hold(launch)) return Step::where;
    if (!filter.invocations.empty() && !wants_invocation(++kernel.invocations)) return Step::invocations;
    if ((filter.skip || filter.count) && !within_count(filter, counter(kernel, launch)++))
      return Step::skip_and_count;
    return Step::selected;
  }

  bool predicates_hold(const Launch& launch) {
    try {
      return std::all_of(filter.predicates.begin(), filter.predicates.end(),
                         [&](const auto& predicate) { return predicate(launch); });
    } catch (const std::exception& error) {
      if (!thrown) thrown = text::quote(error.what());
    } catch (...) {
      if (!thrown) thrown = "something that is not a std::exception";
    }
    return false;
  }

  [[nodiscard]] bool wants_invocation(std::uint64_t nth) const {
    return std::any_of(filter.invocations.begin(), filter.invocations.end(),
                       [&](const auto& span) { return nth >= span.first && nth <= span.second; });
  }

  std::uint64_t& counter(KernelState& kernel, const Launch& launch) {
    if (filter.count_per == CountPer::device) return device_matches[launch.device];
    if (filter.count_per != CountPer::config) return matches;
    return kernel.matches[{launch.grid, launch.block, launch.dynamic_shared_memory}];
  }

  KernelFilter owner;
  const KernelFilter::Data& filter;
  bool replayed;
  std::uint64_t to_skip;
  StepTally tally;
  std::uint64_t matches = 0;
  bool has_enough = false;  ///< `count` launches are selected, and no other can be.
  std::map<int, std::uint64_t> device_matches;
  std::deque<KernelState> kernels;
  KernelState graphs;
  Matcher matcher;
  SeenNames paths;
  std::optional<std::string> thrown;
};

LaunchSelector::LaunchSelector(const KernelFilter& filter, bool replayed)
    : state_(std::make_unique<State>(filter, replayed)) {
  if (!filter.data().graphs.value_or(false)) state_->graphs.by_name = Step::graphs;
}

LaunchSelector::~LaunchSelector() = default;

LaunchSelector::KernelState& LaunchSelector::introduce(std::shared_ptr<const Kernel> kernel) {
  const Step by_name = state_->judge_name(*kernel);
  return state_->kernels.emplace_back(KernelState{std::move(kernel), by_name, 0, {}});
}

bool LaunchSelector::admits(const Path& path) {
  const Patterns& inside = state_->filter.inside;
  if (inside.empty()) return true;
  for (std::size_t depth = 1; depth <= path.size(); ++depth) {
    if (state_->matcher.matches_any(inside, path, depth)) return true;
  }
  state_->paths.add(path);
  return false;
}

bool LaunchSelector::rules_out(KernelState& kernel) {
  if (kernel.by_name == Step::selected) return state_->has_enough;
  ++state_->tally[state_->first_steps(kernel)];
  return true;
}

bool LaunchSelector::select(KernelState& kernel, const Launch& launch, bool path_admitted) {
  const Step step = state_->judge(kernel, launch, path_admitted);
  ++state_->tally[step];
  if (step == Step::selected && state_->filter.count_per.value_or(CountPer::session) == CountPer::session) {
    state_->has_enough = state_->tally[step] == state_->filter.count;
  }
  return step == Step::selected;
}

bool LaunchSelector::select_graph(const Launch& launch, bool path_admitted) {
  return select(state_->graphs, launch, path_admitted);
}

bool LaunchSelector::reads_stream() const {
  return !state_->filter.streams.empty() || !state_->filter.predicates.empty();
}

// Only the message of no_kernel_matched changes as launches go by, so the rest can be told apart by their
// text.
std::vector<Diagnostic> LaunchSelector::diagnostics() const {
  const State& state = *state_;
  std::vector<Diagnostic> all = state.matcher.diagnostics();
  if (state.thrown) {
    all.push_back({"predicate_threw",
                   "the filter's predicate threw " + *state.thrown + "; such launches are left out",
                   "catch the exception inside the predicate"});
  }
  if (state.tally[Step::nccl] > 0) {
    all.push_back(
        {"nccl_skipped",
         "NCCL kernels were not profiled: they wait for their peers, so they hang when replayed",
         "use timeline mode to see them; a pattern that spells out nccl selects them all the same"});
  }
  if (state.replayed && state.tally[Step::graphs] > 0 && !state.filter.graphs) {
    all.push_back(
        {"graphs_skipped", "graph launches were not profiled: CUPTI does not name the kernels inside a graph",
         "measure a graph in ranges mode, see its kernels in timeline mode, or get one summed record a "
         "launch with KernelFilter::graphs() or KPROF_LAUNCH_GRAPHS=1"});
  }
  if (state.tally[Step::selected] == 0 && is_set(state.owner)) {
    std::vector<const Kernel*> kernels;
    kernels.reserve(state.kernels.size());
    for (const auto& known : state.kernels) kernels.push_back(known.kernel.get());
    all.push_back(no_kernel_matched(state.owner, state.tally, kernels, state.paths.all()));
  }
  return all;
}

}  // namespace kprof::select
