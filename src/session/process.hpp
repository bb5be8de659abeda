#pragma once

#include <memory>

#include "session/modes.hpp"
#include "session/thread_state.hpp"

// The one session that runs in this process, explicit or implicit, and CUPTI's one subscription.
namespace kprof::session {

/// Suspends the implicit session meanwhile. Throws Error if another explicit one runs, or the options cannot
/// be met. `mode` is for a collector that is not in the table of modes.
std::shared_ptr<collect::Engine> start_session(collect::Settings settings, ModeFactories mode = nullptr);
/// Does nothing unless that engine is still running. Throws Error if its output cannot be written.
void stop_session(const collect::Engine& engine);

/// Starts the implicit session, once, if the variables or a parent process ask for it. A mistake in the
/// variables is printed.
void start_implicit_session() noexcept;

/// The running engine, or null. It stays valid on this thread until the next call.
const std::shared_ptr<collect::Engine>& running_engine(ThreadState& thread);
/// Changes whenever the running engine does.
std::uint64_t engine_generation_now();
/// As `running_engine`, for a thread that may be in the middle of using an earlier one.
std::shared_ptr<collect::Engine> published_engine();
collect::Captures& captures();

/// Counts the subscriptions to CUPTI that have ended.
std::uint64_t subscription_number();
/// Whether the thread is between the entry and the exit of a launch, copy or memset. If that exit will never
/// be heard, it is not.
bool has_call_in_flight(const ThreadState& thread);
/// From now on a forked child cannot use CUDA.
void note_cuda_started();

/// For where no exception may pass: diagnoses it in `engine`'s report, or only on stderr if that is null.
void diagnose_quietly(collect::Engine* engine, const std::exception& error) noexcept;

/// Whether kprof must touch nothing in this process. That is so in a child forked after CUDA or tracing
/// began, which has none of CUPTI's threads, and after `exit` has interrupted kprof. Locks may be held for
/// good in both.
bool is_inert();
/// In an inert child whose parent was measuring, prints once that it measures nothing.
void say_inert_once() noexcept;
/// An engine that measures nothing and says why.
std::shared_ptr<collect::Engine> inert_engine(collect::Settings settings);

}  // namespace kprof::session
