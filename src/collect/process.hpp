#pragma once

#include <memory>

#include "collect/thread_state.hpp"

// The one session that runs in this process, explicit or implicit, and CUPTI's one subscription.
namespace kprof::collect {

/// Suspends the implicit session meanwhile. Throws Error if another explicit one runs, or the options cannot
/// be met.
std::shared_ptr<Engine> start_session(Settings settings);
/// Does nothing unless that engine is still running. Throws Error if its output cannot be written.
void stop_session(const Engine& engine);

/// Starts the implicit session, once, if the variables ask for it. A mistake in them is printed.
void start_implicit_session() noexcept;

/// The running engine, or null. It stays valid on this thread until the next call.
const std::shared_ptr<Engine>& running_engine(ThreadState& thread);
/// The same for a thread that may be in the middle of using an earlier one.
std::shared_ptr<Engine> published_engine();
Captures& captures();
/// For where no exception may pass: diagnoses it in `engine`'s report, or only on stderr if that is null.
void diagnose_quietly(Engine* engine, const std::exception& error) noexcept;

/// A child of fork() has none of CUPTI's threads, and its locks may be held for good. It must touch nothing.
bool is_forked();
/// An engine that measures nothing and says why.
std::shared_ptr<Engine> forked_engine(Settings settings);

}  // namespace kprof::collect
