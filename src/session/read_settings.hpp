#pragma once

#include "collect/core/settings.hpp"

namespace kprof {

/// What the caller has set, so that variables can fill the rest.
struct Options::Data {
  std::optional<Mode> mode;
  std::optional<MetricSet> metrics;
  KernelFilter filter;
  RangeFilter ranges;
  std::optional<Replay> replay;
  std::optional<std::string> replay_state;
  std::optional<int> device;
  std::optional<std::string> output;
  std::optional<bool> from_start;
  std::optional<bool> require_counters;
  std::optional<bool> read_each_range;
  std::optional<bool> nvtx;
  std::optional<bool> emit_nvtx;
  std::optional<bool> graph_nodes;
  std::optional<bool> api_calls;
  std::optional<bool> instruction_counts;
  std::optional<std::int64_t> sample_interval;
  Labels labels;
};

namespace session {

/// Fills in variables and defaults. Throws Error for options that are wrong or contradict each other.
collect::Settings explicit_settings(const Options& options);

/// For when no implicit session is wanted: one remark for each KPROF_* variable that is misspelt, or that
/// configures a session without starting one. None if a session has already read the variables.
std::vector<Diagnostic> misspelt_variables();

/// For a variable that is read with no session. A value that is neither on nor off is printed, and counts as
/// off.
bool variable_is_on(const char* name);

/// Whether `kprof run --target-processes application-only` has asked for another process alone.
bool is_left_out_by_command();
/// Whether a variable asks for the implicit session.
bool implicit_session_wanted();
collect::Settings implicit_settings();

}  // namespace session
}  // namespace kprof
