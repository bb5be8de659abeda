#include "kprof/range.hpp"

#include "collect/process.hpp"

namespace kprof::detail {

/// A range may end after its session, and on another thread.
struct RangeToken {
  std::shared_ptr<collect::Engine> engine;
  collect::RangePointer range;
};

RangeToken* open_range(std::string_view name, const Label* labels, std::size_t count) noexcept {
  if (collect::is_forked()) return nullptr;
  std::shared_ptr<collect::Engine> engine;
  try {
    collect::ThreadState& thread = collect::this_thread();
    if (thread.busy) return nullptr;  // in a filter's predicate
    if (!collect::running_engine(thread)) collect::start_implicit_session();
    engine = collect::running_engine(thread);
    if (!engine) return nullptr;
    const collect::ScopedFlag busy(thread.busy, true);
    auto token = std::make_unique<RangeToken>();
    token->engine = engine;
    token->range = engine->open_range(name, Labels(labels, labels + count), thread.id);
    return token->range ? token.release() : nullptr;
  } catch (const std::exception& error) {
    collect::diagnose_quietly(engine.get(), error);
    return nullptr;
  }
}

void close_range(RangeToken* token) noexcept {
  if (collect::is_forked()) return;
  const std::unique_ptr<RangeToken> owned(token);
  try {
    const collect::ScopedFlag busy(collect::this_thread().busy, true);
    token->engine->close_range(*token->range);
  } catch (const std::exception& error) {
    collect::diagnose_quietly(token->engine.get(), error);
  }
}

}  // namespace kprof::detail

extern "C" KPROF_API void kprof_start_from_environment() { kprof::collect::start_implicit_session(); }
