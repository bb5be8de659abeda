#pragma once

#include <cstdint>

#include "kprof/export.h"

namespace kprof {

enum class Mode : std::uint8_t {
  ranges,    ///< One record per range. Kernels overlap as they always do.
  kernels,   ///< One record per selected launch, which runs alone and is replayed by CUPTI.
  timeline,  ///< Every launch's start and end, and sampled utilisation curves.
  source,    ///< The source lines at which the selected kernels spend their time.
};

/// Where the passes of a metric set come from.
enum class Replay : std::uint8_t {
  none,         ///< A bare range gets what fits in one pass.
  loop,         ///< Successive entries of one outermost range.
  application,  ///< Successive runs of the program.
  measure,      ///< In records only: Session::measure ran its callable once per pass.
  kernel,       ///< In records only: CUPTI replayed the launch.
};

enum class Cache : std::uint8_t {
  uncontrolled,  ///< L2 holds whatever the program left in it.
  cold,          ///< L2 is flushed before each pass.
  warm,          ///< L2 holds what the previous run of the same callable left.
};

enum class Kind : std::uint8_t { range, kernel, graph, copy, memset };

enum class Status : std::uint8_t {
  ok,
  incomplete,     ///< What is there is right, but something asked for is missing.
  unstable,       ///< The passes did different work.
  suspect,        ///< The counters disagree with the launches that kprof saw.
  empty,          ///< No GPU work was launched.
  launch_failed,  ///< A launch or a kernel failed.
  unavailable,    ///< It could not be measured.
  rejected,       ///< A sweep's check found its result wrong.
};

/// What ended the repeats of a measurement, or of a sweep's point.
enum class StoppedBy : std::uint8_t {
  repeats,     ///< It had a fixed number of repeats.
  precision,   ///< The median time was known well enough.
  time_limit,  ///< Its time ran out first.
  slower,      ///< It was clearly slower than the sweep's best point.
};

/// The enumerator's name, as reports spell it.
KPROF_API const char* to_string(Mode mode) noexcept;
KPROF_API const char* to_string(Replay replay) noexcept;
KPROF_API const char* to_string(Cache cache) noexcept;
KPROF_API const char* to_string(Kind kind) noexcept;
KPROF_API const char* to_string(Status status) noexcept;
KPROF_API const char* to_string(StoppedBy rule) noexcept;

}  // namespace kprof
