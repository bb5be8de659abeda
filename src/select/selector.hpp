#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "kprof/error.hpp"
#include "kprof/filter.hpp"

// Filters at work: the counting and caching behind each decision. Thread-safe. Regexes and the user's
// predicates run outside the lock that all threads share.
namespace kprof::select {

/// What an NVTX expression needs to know of a range, beside its name.
struct NvtxFacts {
  std::string domain;       ///< Empty for the default domain.
  bool is_started = false;  ///< By nvtxRangeStart, so it is on no thread's stack.
};

/// Decides launches one by one. The costly part of a decision is made once per kernel and once per path.
class LaunchSelector {
 public:
  /// What the selector remembers of one symbol.
  struct KernelState;

  /// Where launches are `replayed`, NCCL kernels are left out unless the filter names them.
  LaunchSelector(const KernelFilter& filter, bool replayed);
  ~LaunchSelector();
  LaunchSelector(const LaunchSelector&) = delete;
  LaunchSelector& operator=(const LaunchSelector&) = delete;

  /// Matches the kernel's names. Call it once per symbol; the state lives as long as the selector.
  KernelState& introduce(std::shared_ptr<const Kernel> kernel);
  /// Whether a path meets the filter's `inside` and its NVTX expressions. Call it once per range. `facts`
  /// has an entry for each range of the path, or none.
  bool admits(const Path& path, const std::vector<NvtxFacts>& facts = {});
  /// Whether every path below this one is admitted if this one is.
  [[nodiscard]] bool admits_all_below() const;

  /// Whether it is an NCCL kernel, and launches are replayed.
  [[nodiscard]] bool would_hang(const Kernel& kernel) const;
  /// Whether the kernel's name alone leaves it out. Unlike `rules_out`, this counts no launch.
  static bool rejects_name(const KernelState& kernel);
  /// Whether the kernel's name, or a `count` that is used up, decides it; `select` is then not called. It
  /// allocates nothing and takes no lock.
  bool rules_out(const KernelState& kernel, int device = 0);
  /// Allocates nothing, except at the first sight of a device or configuration that is counted apart.
  bool select(KernelState& kernel, const Launch& launch, bool path_admitted);
  /// A graph launch has no name: it is taken if the filter asks for graphs and all else holds.
  bool select_graph(const Launch& launch, bool path_admitted);
  /// Waits for predicates that are running, and calls none afterwards: what they refer to may go with the
  /// session.
  void stop_predicates();

  /// Whether `select` reads Launch::stream, which takes a CUPTI call to learn.
  [[nodiscard]] bool reads_stream() const;

  /// What the user should hear, as of now: that nothing matched, with the nearest names; that graphs or NCCL
  /// kernels were skipped; that a regex ran away or a predicate threw.
  [[nodiscard]] std::vector<Diagnostic> diagnostics() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Whether a range is selected. The ranges inside it inherit the choice.
struct RangeChoice {
  bool selected = false;
  /// Whether the outermost matching range at or above this one was selected; nothing if none matches.
  std::optional<bool> outermost;
};

class RangeSelector {
 public:
  explicit RangeSelector(const RangeFilter& filter);
  ~RangeSelector();
  RangeSelector(const RangeSelector&) = delete;
  RangeSelector& operator=(const RangeSelector&) = delete;

  /// Whether the filter's names take the range that `path` ends in. Call it once per path. A range in an
  /// NVTX domain also answers to `DOMAIN@NAME`, and to the name that tables give it.
  bool matches(const Path& path, bool is_nvtx = false, const char* domain = nullptr);
  /// A range that matches has opened while `from_start` is off and no profiler window is open.
  void note_match_outside_window();
  /// Remembers the name of an NVTX range, for messages.
  void note_nvtx(const std::string& name);
  /// Counts one entry of a range. `parent` is empty for an outermost range.
  RangeChoice choose(std::string_view name, bool matches, const RangeChoice& parent);

  /// Diagnostics: that no range was selected, with the nearest names, or that a regex hit its match limit.
  [[nodiscard]] std::vector<Diagnostic> diagnostics(bool hears_nvtx = false) const;
  /// For a filter with no names: how to select the NVTX ranges that were seen, if any were.
  [[nodiscard]] std::optional<Diagnostic> nvtx_not_selected() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// `filter`, with the options that it leaves unset taken from KPROF_KERNEL, KPROF_LAUNCH_SKIP and the like.
/// Throws Error, naming the variable.
KernelFilter with_variables(const KernelFilter& filter);
RangeFilter with_variables(const RangeFilter& filter);

/// The names of all those variables.
std::vector<std::string> filter_variables();

/// Whether any option is set.
bool is_set(const KernelFilter& filter);
bool is_set(const RangeFilter& filter);

}  // namespace kprof::select
