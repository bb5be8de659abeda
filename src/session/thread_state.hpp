#pragma once

#include "base/scope_exit.hpp"
#include "collect/engine/engine.hpp"
#include "kprof/range.hpp"
#include "session/nvtx_out.hpp"

namespace kprof::session {

/// It comes first among the bases of ThreadState, so that the engine outlives the thread's pointers into it.
struct EngineInUse {
  /// The running engine as of `generation`. Holding it here keeps it alive through a callback at no cost.
  std::shared_ptr<collect::Engine> engine;
  std::uint64_t generation = 0;
  /// Which of the process's subscriptions to CUPTI heard the entry of the thread's call.
  std::uint64_t subscription = 0;
};

/// The NVTX ranges that a thread has pushed and not popped, in all domains. The labels on the LabelStack of
/// `ranges` are always the last of them.
struct PushedNvtx {
  struct Range {
    const char* domain;
    detail::RangeToken* token;  ///< Null for a label on the LabelStack, and for a range that was not heard.
  };

  [[nodiscard]] bool has_labels() const { return ranges && !ranges->labels.is_empty(); }
  /// They count as not heard from now on.
  void drop_labels() const {
    while (has_labels()) ranges->labels.pop();
  }

  std::vector<Range> stack;
  /// The thread's ranges in the engine of `generation`. Null unless that engine hears NVTX.
  std::shared_ptr<collect::ThreadRanges> ranges;
  std::uint64_t generation = 0;
};

struct ThreadState : EngineInUse, collect::Thread {
  PushedNvtx nvtx;
  EmittedRanges emitted;
};

/// Usable to the very end: the main thread's is never destroyed, unlike a thread_local object.
ThreadState& this_thread();
/// The same for an exit handler, in which a new thread_local object would never be destroyed.
ThreadState& this_thread_at_exit();
/// Null if this thread has not used kprof. It allocates nothing.
ThreadState* this_thread_if_known();

}  // namespace kprof::session
