#pragma once

#include <memory>
#include <utility>

#include "collect/engine.hpp"

namespace kprof::collect {

struct ThreadState {
  ThreadId id = 0;
  /// In kprof's own code, whose CUDA calls are not the program's, even if CUPTI calls back for them.
  bool busy = false;
  bool measuring = false;
  /// The running engine as of `generation`. Holding it here keeps it alive through a callback at no cost.
  std::shared_ptr<Engine> engine;
  std::uint64_t generation = 0;
  Flight flight;
};

/// Usable to the very end: the main thread's is never destroyed, unlike a thread_local object.
ThreadState& this_thread();

/// Sets a flag for a scope.
class ScopedFlag {
 public:
  ScopedFlag(bool& flag, bool value) : flag_(flag), before_(std::exchange(flag, value)) {}
  ~ScopedFlag() { flag_ = before_; }
  ScopedFlag(const ScopedFlag&) = delete;
  ScopedFlag& operator=(const ScopedFlag&) = delete;

 private:
  bool& flag_;
  bool before_;
};

}  // namespace kprof::collect
