#include "kprof/range.hpp"

#include "base/keep_forever.hpp"
#include "session/nvtx_in.hpp"
#include "session/process.hpp"
#include "session/range_token.hpp"

namespace kprof::session {

std::unique_ptr<detail::RangeToken> open_in_engine(ThreadState& thread,
                                                   const collect::Scopes::Opening& opening) {
  const collect::HostCalls::Delay delay(thread.engine->host_calls());
  auto token = std::make_unique<detail::RangeToken>();
  token->engine = thread.engine;
  token->range = token->engine->scopes().open(thread, opening);
  if (!token->range) return nullptr;
  // A launcher's libraries may push labels too, and that is no reason for it to take the output file.
  const bool is_use = !token->range->scope->is_nvtx() || token->range->choice.selected;
  if (is_use && token->engine->settings().preloaded) token->engine->recorder().note_use();
  return token;
}

}  // namespace kprof::session

namespace kprof::detail {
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
    engine = session::running_engine(thread).get();
    std::unique_ptr<RangeToken> token;
    if (engine != nullptr) {
      session::open_nvtx_labels(thread);
      token = session::open_in_engine(thread, opening);
    }
    if (engine != nullptr ? engine->settings().emit_nvtx : session::emits_nvtx_with_no_session()) {
      if (!token) token = std::make_unique<RangeToken>();
      token->emitted = thread.emitted.begin(opening.name, opening.task_parent.has_value());
    }
    return token.release();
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

std::uint64_t range_id(const RangeToken* token) noexcept {
  return token != nullptr && token->range ? token->range->id : 0;
}

void close_range(RangeToken* token) noexcept {
  if (session::is_inert() || token->fork_count != base::fork_count()) return base::keep_forever(token);
  try {
    session::ThreadState& thread = session::this_thread();
    const base::ScopedFlag in_kprof(thread.in_kprof, true);
    const std::unique_ptr<RangeToken> owned(token);
    thread.emitted.end(token->emitted);
    if (!token->range) return;
    session::open_nvtx_labels(thread);
    const collect::HostCalls::Delay delay(token->engine->host_calls());
    token->engine->recorder().attempt([&] { token->engine->scopes().close(*token->range); });
  } catch (const std::exception& error) {
    session::diagnose_quietly(nullptr, error);
  }
}

}  // namespace kprof::detail

extern "C" KPROF_API void kprof_start_from_environment() { kprof::session::start_implicit_session(); }
