#pragma once

// `exit` may be called from a signal handler. The thread that the signal interrupted may then hold any lock,
// of malloc or of the CUDA driver, so it must not be the thread that ends the session.
namespace kprof::collect {

/// Call it once CUDA has a context. It puts kprof's exit handler ahead of CUDA's, and starts the thread that
/// `run_on_exit_thread` uses. That cannot wait until the exit, because starting a thread allocates.
void prepare_for_exit();
/// Call it when the last session has stopped.
void stop_exit_thread();

/// Whether this thread's stack holds a signal handler's frame.
bool in_signal_handler();
/// Runs `task` on the thread that `prepare_for_exit` started, and allocates nothing.
/// Returns false if there is no such thread, or if `task` has not finished after five seconds.
/// In the second case the process ends with `status` within five more seconds.
bool run_on_exit_thread(void (*task)(), int status);

}  // namespace kprof::collect
