#pragma once

#include "collect/core/settings.hpp"
#include "collect/engine/collectors.hpp"

namespace kprof::session {

/// Makes a mode's collector, its fallback and its timer from a session's options.
using ModeFactories = collect::CollectorFactories (*)(const collect::Settings& settings);

/// A row of the table of modes.
struct ModeRow {
  /// The options that only some modes take, as bits.
  enum Option : unsigned {
    kernel_filter = 1U << 0U,
    replay = 1U << 1U,
    sample_interval = 1U << 2U,
    api_calls = 1U << 3U,
    instruction_counts = 1U << 4U,
  };

  ModeFactories factories;
  unsigned options;
  /// Why the mode ignores the metrics that it is given, and how to get them. Null if it collects them.
  const char* why_no_metrics = nullptr;
  const char* way_to_metrics = nullptr;

  [[nodiscard]] bool takes(Option option) const { return (options & option) != 0; }
};

const ModeRow& row_of(Mode mode);

/// Whether a trace is journalled at every range's end and after every wait, however fast they come. A forked
/// worker as a rule ends by _exit, which would lose the rest.
bool flushes_after_every_range(const collect::Settings& settings);

}  // namespace kprof::session
