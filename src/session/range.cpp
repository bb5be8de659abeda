#include "kprof/range.hpp"

#include "base/forks.hpp"
#include "base/keep_forever.hpp"
#include "session/process.hpp"

namespace kprof::detail {

/// A range may end after its session, and on another thread.
struct RangeToken {
  std::shared_ptr<collect::Engine> engine;
  collect::RangePointer range;
  std::uint32_t fork_count = base::fork_count();
};

namespace {

RangeToken* open(const collect::Scopes::Opening& opening) noexcept {
  if (session::is_inert()) {
    session::say_inert_once();
    return nullptr;
  }
  collect::Engine* engine = nullptr;
  try {
    session::ThreadState& thread = session::this_thread();
    if (thread.in_kprof) return nullptr;  // in a filter's predicate
    const base::ScopedFlag in_kprof(thread.in_kprof, true);
    if (!session::running_engine(thread)) session::start_implicit_session();
    auto token = std::make_unique<RangeToken>();
    token->engine = session::running_engine(thread);
    engine = token->engine.get();
    if (engine == nullptr) return nullptr;
    if (engine->settings().preloaded) engine->recorder().note_use();
    token->range = engine->scopes().open(thread, opening);
    return token->range ? token.release() : nullptr;
  } catch (const std::exception& error) {
    session::diagnose_quietly(engine, error);
    return nullptr;
  }
}

}  // namespace

RangeToken* open_range(std::string_view name, const Label* labels, std::size_t count) noexcept {
  return open({name, labels, count, std::nullopt, nullptr});
}

RangeToken* open_task_range(std::uint64_t parent, std::string_view name, const Label* labels,
                            std::size_t count) noexcept {
  return open({name, labels, count, parent, nullptr});
}

std::uint64_t range_id(const RangeToken* token) noexcept { return token != nullptr ? token->range->id : 0; }

void close_range(RangeToken* token) noexcept {
  if (session::is_inert() || token->fork_count != base::fork_count()) return base::keep_forever(token);
  try {
    const base::ScopedFlag in_kprof(session::this_thread().in_kprof, true);
    const std::unique_ptr<RangeToken> owned(token);
    token->engine->recorder().attempt([&] { token->engine->scopes().close(*token->range); });
  } catch (const std::exception& error) {
    session::diagnose_quietly(nullptr, error);
  }
}

}  // namespace kprof::detail

extern "C" KPROF_API void kprof_start_from_environment() { kprof::session::start_implicit_session(); }
