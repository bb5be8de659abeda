#pragma once

#include "session/thread_state.hpp"

// Options::nvtx: the program's NVTX ranges as kprof's. nvtx_in.cpp also defines nvidia::nvtx_events.
namespace kprof::session {

/// Turns the labels on the thread's LabelStack into open ranges. Call it before any other range of the thread
/// opens or ends, so that the two kinds nest rightly. It leaves `thread.engine` as it is, even if the
/// session has just stopped, because callers go on to use it.
void open_nvtx_labels(ThreadState& thread);

/// For a thread that ends without popping its ranges.
void abandon_nvtx_ranges(ThreadState& thread);

}  // namespace kprof::session
