#pragma once

#include "base/scope_exit.hpp"
#include "collect/engine/engine.hpp"

namespace kprof::session {

/// It comes first among the bases of ThreadState, so that the engine outlives the thread's pointers into it.
struct EngineInUse {
  /// The running engine as of `generation`. Holding it here keeps it alive through a callback at no cost.
  std::shared_ptr<collect::Engine> engine;
  std::uint64_t generation = 0;
  /// Which of the process's subscriptions to CUPTI heard the entry of the thread's call.
  std::uint64_t subscription = 0;
};

struct ThreadState : EngineInUse, collect::Thread {};

/// Usable to the very end: the main thread's is never destroyed, unlike a thread_local object.
ThreadState& this_thread();
/// The same for an exit handler, in which a new thread_local object would never be destroyed.
ThreadState& this_thread_at_exit();
/// Null if this thread has not used kprof. It allocates nothing.
ThreadState* this_thread_if_known();

}  // namespace kprof::session
