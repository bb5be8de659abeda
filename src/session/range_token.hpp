#pragma once

#include "base/forks.hpp"
#include "kprof/range.hpp"
#include "session/thread_state.hpp"

namespace kprof::detail {

/// A range may end after its session, and on another thread.
struct RangeToken {
  /// Both are null for a range that is only emitted as NVTX.
  std::shared_ptr<collect::Engine> engine;
  collect::RangePointer range;
  session::EmittedRange emitted;
  std::uint32_t fork_count = base::fork_count();
};

}  // namespace kprof::detail

namespace kprof::session {

/// Opens a range in the thread's engine, which must not be null. Null if the engine does not take it.
std::unique_ptr<detail::RangeToken> open_in_engine(ThreadState& thread,
                                                   const collect::Scopes::Opening& opening);

}  // namespace kprof::session
