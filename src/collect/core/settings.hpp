#pragma once

#include <optional>
#include <string>

#include "kprof/error.hpp"
#include "kprof/measurement.hpp"
#include "kprof/options.hpp"
#include "kprof/sweep.hpp"

namespace kprof {

struct MeasureOptions::Data {
  int warmup = 1;
  int repeats = 5;
  std::optional<double> precision;
  std::optional<std::chrono::nanoseconds> time_limit;
  std::function<void()> setup;
  Cache cache = Cache::cold;
  bool restore_memory = false;
  bool timed = true;
  bool use_filter = true;
  bool source = false;
  bool instruction_counts = false;
  std::optional<double> bytes;
  std::optional<double> flops;
  Labels labels;
};

struct SweepOptions::Data {
  MeasureOptions measure;
  std::function<void(const Point&)> setup;
  std::function<bool(const Point&)> check;
  int finalists = 3;
  bool all_counters = false;
  bool prune = true;
  bool progress = true;
};

namespace collect {

/// A session's options, with the variables and the defaults filled in.
struct Settings {
  Mode mode = Mode::ranges;
  MetricSet metrics;
  KernelFilter filter;
  RangeFilter ranges;
  Replay replay = Replay::none;
  std::string replay_folder;
  std::optional<int> device;
  std::optional<std::string> output;  ///< A pattern that no longer depends on the current folder.
  /// Preloading reaches every shell and launcher on the way to the program. Only a process that turns out to
  /// use CUDA or kprof may take the output file.
  bool preloaded = false;
  bool from_start = true;
  bool require_counters = false;
  bool read_each_range = false;
  bool nvtx = false;
  std::optional<Diagnostic> nvtx_unheard;  ///< Why NVTX ranges will not be heard though `nvtx` is on.
  bool emit_nvtx = false;
  bool graph_nodes = false;
  bool api_calls = false;
  bool instruction_counts = false;
  /// Whether a child that is forked before CUDA starts is measured too (KPROF_FOLLOW_FORKS).
  bool follow_forks = true;
  std::int64_t sample_interval = 0;
  Labels labels;
  std::vector<Diagnostic> remarks;  ///< Options that have no effect.
};

}  // namespace collect
}  // namespace kprof
