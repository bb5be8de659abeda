#include "session/nvtx_in.hpp"

#include <algorithm>

#include "base/keep_forever.hpp"
#include "nvidia/nvtx/injection.hpp"
#include "session/process.hpp"
#include "session/range_token.hpp"
#include "session/read_settings.hpp"

namespace kprof::session {
namespace {

// The implicit session may start only after the program's first NVTX call, which would be too late to ask.
[[gnu::constructor]] void ask_for_nvtx_calls_at_load() {
  if (variable_is_on("KPROF_NVTX")) nvidia::ask_for_nvtx_calls();
}

// Labels of an earlier session are dropped, as its other ranges are.
void follow_running_engine(ThreadState& thread) {
  PushedNvtx& nvtx = thread.nvtx;
  if (nvtx.generation == thread.generation) return;
  nvtx.drop_labels();
  const bool is_heard = thread.engine && thread.engine->settings().nvtx;
  nvtx.ranges = is_heard ? thread.engine->scopes().ranges_of(thread) : nullptr;
  nvtx.generation = thread.generation;
}

// Runs `action` if a session hears NVTX ranges now.
template <class Action>
void if_nvtx_is_heard(ThreadState& thread, Action action) noexcept {
  if (thread.in_kprof || is_inert()) return;
  try {
    const base::ScopedFlag in_kprof(thread.in_kprof, true);
    if (!running_engine(thread)) start_implicit_session();
    running_engine(thread);
    follow_running_engine(thread);
    if (thread.nvtx.ranges) action();
  } catch (const std::exception& error) {
    diagnose_quietly(thread.engine.get(), error);
  }
}

detail::RangeToken* open_nvtx_range(ThreadState& thread, std::string_view name, collect::Origin origin,
                                    const char* domain) {
  return open_in_engine(thread, {name, nullptr, 0, std::nullopt, nullptr, origin, domain}).release();
}

[[gnu::noinline]] void push_new_or_selected(ThreadState& thread, const char* domain,
                                            const char* name) noexcept {
  detail::RangeToken* token = nullptr;
  bool is_label = false;
  if_nvtx_is_heard(thread, [&] {
    is_label = thread.engine->scopes().push_label(thread, name, domain);
    if (is_label) return;
    open_nvtx_labels(thread);
    token = open_nvtx_range(thread, name, collect::Origin::nvtx_push, domain);
  });
  if (!is_label) thread.nvtx.drop_labels();
  // A push that is not heard is kept too, so that its pop ends no other range.
  thread.nvtx.stack.push_back({domain, token});
}

// Each domain has a stack of its own, so the range to pop need not be the thread's innermost.
[[gnu::noinline]] void pop_any(ThreadState& thread, const char* domain) noexcept {
  auto& stack = thread.nvtx.stack;
  const auto popped = std::find_if(stack.rbegin(), stack.rend(),
                                   [&](const PushedNvtx::Range& each) { return each.domain == domain; });
  if (popped == stack.rend()) return;
  if (thread.nvtx.has_labels()) if_nvtx_is_heard(thread, [&] { open_nvtx_labels(thread); });
  thread.nvtx.drop_labels();
  detail::RangeToken* token = popped->token;
  stack.erase(std::next(popped).base());
  if (token != nullptr) detail::close_range(token);
}

}  // namespace

void open_nvtx_labels(ThreadState& thread) {
  if (!thread.nvtx.has_labels()) return;
  if (thread.nvtx.generation != engine_generation_now()) return thread.nvtx.drop_labels();
  const std::vector<collect::ScopePointer> labels = thread.nvtx.ranges->labels.take_all();
  auto pushed = thread.nvtx.stack.end() - static_cast<std::ptrdiff_t>(labels.size());
  for (const collect::ScopePointer& label : labels)
    (pushed++)->token = open_nvtx_range(thread, label->name, label->origin, label->domain);
}

// A selected range stays open to the session's end: closing it would call CUDA from a thread that is half
// gone.
void abandon_nvtx_ranges(ThreadState& thread) {
  thread.nvtx.drop_labels();
  for (const PushedNvtx::Range& pushed : std::exchange(thread.nvtx.stack, {})) {
    if (pushed.token == nullptr) continue;
    pushed.token->range->choice.selected ? base::keep_forever(pushed.token)
                                         : detail::close_range(pushed.token);
  }
}

}  // namespace kprof::session

namespace kprof::nvidia::nvtx_events {

void push(const char* domain, const char* name) noexcept {
  session::ThreadState& thread = session::this_thread();
  session::PushedNvtx& nvtx = thread.nvtx;
  if (nvtx.ranges && nvtx.generation == session::engine_generation_now() &&
      nvtx.ranges->labels.push_known(name, domain, nvtx.ranges->version())) {
    nvtx.stack.push_back({domain, nullptr});
  } else {
    session::push_new_or_selected(thread, domain, name);
  }
}

void pop(const char* domain) noexcept {
  session::ThreadState& thread = session::this_thread();
  session::PushedNvtx& nvtx = thread.nvtx;
  if (!nvtx.has_labels() || nvtx.stack.back().domain != domain) return session::pop_any(thread, domain);
  nvtx.ranges->labels.pop();
  nvtx.stack.pop_back();
}

void* start(const char* domain, const char* name) noexcept {
  session::ThreadState& thread = session::this_thread();
  detail::RangeToken* token = nullptr;
  session::if_nvtx_is_heard(thread, [&] {
    session::open_nvtx_labels(thread);
    token = session::open_nvtx_range(thread, name, collect::Origin::nvtx_start, domain);
  });
  return token;
}

void end(void* range) noexcept { detail::close_range(static_cast<detail::RangeToken*>(range)); }

}  // namespace kprof::nvidia::nvtx_events
