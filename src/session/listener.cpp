#include "session/listener.hpp"

#include "base/forks.hpp"
#include "session/process.hpp"

namespace kprof::session {
namespace {

// Runs `action` unless the call is kprof's own, a part of a launch under way, or made in an inert process.
template <class Action>
void hear_with_or_without_engine(Action action) noexcept {
  if (is_inert()) return say_inert_once();
  collect::Engine* engine = nullptr;
  try {
    ThreadState& thread = this_thread();
    if (thread.in_kprof || has_call_in_flight(thread)) return;
    const base::ScopedFlag in_kprof(thread.in_kprof, true);
    // It is read before the engine, so that a call is never taken for one of a later subscription.
    const std::uint64_t subscription = subscription_number();
    if (base::fork_count() != 0 && !running_engine(thread)) start_implicit_session();
    engine = running_engine(thread).get();
    thread.call.context = nullptr;
    thread.subscription = subscription;
    const collect::HostCalls::Delay delay(engine != nullptr ? engine->host_calls() : nullptr);
    action(engine, thread);
  } catch (const std::exception& error) {
    diagnose_quietly(engine, error);
  }
}

template <class Action>
void hear(Action action) noexcept {
  hear_with_or_without_engine([&](collect::Engine* engine, ThreadState& thread) {
    if (engine != nullptr) action(*engine, thread);
  });
}

// Captures are followed from the subscription on, since one may outlast the start of a session.
template <class Action>
void hear_of_captures(Action action) noexcept {
  hear_with_or_without_engine([&](collect::Engine*, ThreadState&) { action(captures()); });
}

class EngineListener final : public nvidia::Listener {
 public:
  void driver_starts(bool has_succeeded) noexcept override {
    note_cuda_started();
    if (has_succeeded) hear([](collect::Engine& engine, ThreadState&) { engine.collectors().make_now(); });
  }

  void work_begins(const nvidia::WorkCall& call) noexcept override {
    hear([&](collect::Engine& engine, ThreadState& thread) { engine.begin_work(call, thread); });
  }

  // It goes to the engine that heard the entry, whichever runs by now.
  void work_ends(std::uint32_t correlation, bool succeeded) noexcept override {
    ThreadState* thread = this_thread_if_known();
    if (is_inert() || thread == nullptr || thread->in_kprof) return;
    if (thread->call.context == nullptr || thread->call.correlation != correlation) return;
    try {
      const base::ScopedFlag in_kprof(thread->in_kprof, true);
      const collect::HostCalls::Delay delay(thread->engine->host_calls());
      thread->engine->launches().end(thread->call, succeeded);
    } catch (const std::exception& error) {
      diagnose_quietly(nullptr, error);
    }
  }

  void capture_begins(nvidia::ContextHandle context, nvidia::Stream stream) noexcept override {
    hear([](collect::Engine& engine, ThreadState&) { engine.capture_may_begin(); });
    hear_of_captures([&](collect::Captures& open) { open.begin(context, stream); });
  }
  void capture_ends(nvidia::Stream stream, void* graph) noexcept override {
    hear_of_captures([&](collect::Captures& open) { open.end(stream, graph); });
  }
  void graph_may_gain_kernel() noexcept override {
    hear_of_captures([](collect::Captures& open) { open.node_added(); });
  }
  void graph_instantiated(void* graph, void* executable) noexcept override {
    hear_of_captures([&](collect::Captures& open) { open.graph_instantiated(graph, executable); });
  }
  void graph_destroyed(void* handle) noexcept override {
    hear_of_captures([&](collect::Captures& open) { open.graph_destroyed(handle); });
  }
  void event_recorded(void* event, nvidia::Stream stream) noexcept override {
    if (captures().any())
      hear_of_captures([&](collect::Captures& open) { open.event_recorded(event, stream); });
  }
  void stream_waits(nvidia::Stream stream, void* event) noexcept override {
    if (captures().any())
      hear_of_captures([&](collect::Captures& open) { open.stream_waits(stream, event); });
  }
  void wait_ends() noexcept override {
    hear([](collect::Engine& engine, ThreadState&) {
      if (const auto collector = engine.collectors().route().collector) collector->note_wait();
    });
  }

  void window_opens() noexcept override {
    hear([](collect::Engine& engine, ThreadState&) { engine.scopes().open_window(); });
  }
  void window_closes() noexcept override {
    hear([](collect::Engine& engine, ThreadState&) { engine.scopes().close_window(); });
  }

  void context_may_end() noexcept override {
    hear([](collect::Engine& engine, ThreadState&) { engine.context_may_end(); });
  }
  void context_begins(nvidia::ContextHandle context) noexcept override {
    note_cuda_started();
    hear([&](collect::Engine& engine, ThreadState&) { engine.contexts().set_dead(context, false); });
  }
  void context_ends(nvidia::ContextHandle context) noexcept override {
    hear_of_captures([&](collect::Captures& open) { open.end_all(context); });
    hear([&](collect::Engine& engine, ThreadState&) { engine.context_ends(context); });
  }
  void handles_die() noexcept override {
    hear([](collect::Engine& engine, ThreadState&) { engine.launches().forget_handles(); });
  }

  // Unlike the rest, this is heard inside kprof's own calls and inside a launch too.
  void cupti_fails() noexcept override {
    try {
      if (const auto engine = is_inert() ? nullptr : published_engine()) engine->cupti_failed();
    } catch (const std::exception& error) {
      diagnose_quietly(nullptr, error);
    }
  }
};

}  // namespace

nvidia::Listener& listener() {
  static auto* const only = new EngineListener;
  return *only;
}

}  // namespace kprof::session
