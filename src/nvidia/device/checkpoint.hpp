#pragma once

#include <memory>

#include "nvidia/driver.hpp"

namespace kprof::nvidia {

/// A copy of a context's device memory. The program must not allocate or free while it exists, and no capture
/// may be open. Everything throws Trouble.
class Checkpoint {
 public:
  explicit Checkpoint(ContextHandle context);
  /// Frees the copy as `free` does, but reports no failure.
  ~Checkpoint();
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;

  void restore();
  void free();
  /// Lets go with no call, for when the context is gone.
  void abandon();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kprof::nvidia
