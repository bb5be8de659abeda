#pragma once

#include <chrono>

#include "base/blocked_signals.hpp"
#include "kprof/error.hpp"

// CUPTI can end before the program does in two ways: its exit handlers run, or it meets a fatal error.
namespace kprof::nvidia {

/// Registers `handler` to run at exit, with the exit status, now and again after each SetUp. It must be
/// harmless to run it many times.
void set_exit_handler(void (*handler)(int status));

/// A scope in which NVIDIA's libraries may build state, and register exit handlers that destroy it. Every
/// first call of a CUPTI or NVPERF function is one. Exit handlers run in reverse order, so kprof's is
/// registered again at the end, to run while that state still exists. Signals are blocked meanwhile, in case
/// CUPTI starts a thread.
class SetUp {
 public:
  SetUp();
  ~SetUp();
  SetUp(const SetUp&) = delete;
  SetUp& operator=(const SetUp&) = delete;

 private:
  base::BlockedSignals signals_;
};

/// Waits for the SetUps of other threads, and keeps new ones waiting until this thread calls `allow_set_ups`.
/// Call it before any exit handler runs: one that NVIDIA has just registered would otherwise run before
/// kprof's, and destroy what another thread is using. New SetUps wait for a second in all, because a
/// static object's destructor may be joining their thread.
void hold_back_set_ups() noexcept;
void allow_set_ups() noexcept;

/// Counts one call of CUPTI or NVPERF as under way.
class CallInProgress {
 public:
  CallInProgress();
  ~CallInProgress();
  CallInProgress(const CallInProgress&) = delete;
  CallInProgress& operator=(const CallInProgress&) = delete;
};

/// For the end of kprof's exit handler: waits for other threads' calls, and refuses any more from them.
void refuse_other_threads(std::chrono::seconds patience) noexcept;
/// Why this thread's calls are refused, if they are.
const Diagnostic* exit_refusal();
/// In a forked child, forgets the calls and SetUps of the parent's other threads. Returns whether there were
/// any.
bool forget_other_threads() noexcept;

/// After a fatal error CUPTI finalises itself. Its objects are gone, and no callback comes any more, not even
/// the exit of a call whose entry was heard. From then on every call to CUPTI is refused.
void note_fatal_error(Diagnostic diagnostic);
/// Null unless there has been one.
const Diagnostic* fatal_error();

}  // namespace kprof::nvidia
