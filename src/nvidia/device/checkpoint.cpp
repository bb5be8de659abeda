#include "nvidia/device/checkpoint.hpp"

#include <cupti_checkpoint.h>

#include "base/keep_forever.hpp"
#include "nvidia/call.hpp"

namespace kprof::nvidia {

using NV::Cupti::Checkpoint::CUpti_Checkpoint;
using NV::Cupti::Checkpoint::cuptiCheckpointFree;
using NV::Cupti::Checkpoint::cuptiCheckpointRestore;
using NV::Cupti::Checkpoint::cuptiCheckpointSave;

struct Checkpoint::State {
  Padded<CUpti_Checkpoint> handle = KPROF_PARAMS(CUpti_Checkpoint, pPriv);
};

Checkpoint::Checkpoint(ContextHandle context) : state_(std::make_unique<State>()) {
  state_->handle.ctx = context;
  // The copy fills device memory before it spills to the host, and the profiler has yet to allocate its own.
  state_->handle.reserveDeviceMB = 1024;
  KPROF_CHECKPOINT(cuptiCheckpointSave)(&state_->handle);
}

Checkpoint::~Checkpoint() {
  try {
    free();
  } catch (const std::exception&) {
    // The memory goes with the context.
  }
}

void Checkpoint::restore() { KPROF_CHECKPOINT(cuptiCheckpointRestore)(&state_->handle); }

void Checkpoint::abandon() { base::keep_forever(state_.release()); }

void Checkpoint::free() {
  if (!state_) return;
  KPROF_CHECKPOINT(cuptiCheckpointFree)(&state_->handle);
  state_.reset();
}

}  // namespace kprof::nvidia
