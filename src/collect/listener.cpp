#include "collect/listener.hpp"

#include "collect/process.hpp"

namespace kprof::collect {
namespace {

// Runs `action` unless the call is kprof's own, a part of a launch under way, or made in a forked child.
template <class Action>
void hear(Action action) noexcept {
  if (is_forked()) return;
  Engine* engine = nullptr;
  try {
    ThreadState& thread = this_thread();
    if (thread.busy) return;
    engine = running_engine(thread).get();
    if (engine == nullptr || thread.flight.track != nullptr) return;
    const ScopedFlag busy(thread.busy, true);
    action(*engine, thread);
  } catch (const std::exception& error) {
    diagnose_quietly(engine, error);
  }
}

class EngineListener final : public nvidia::Listener {
 public:
  [[gnu::flatten]] void work_begins(const nvidia::WorkCall& call) noexcept override {
    hear([&](Engine& engine, ThreadState& thread) { engine.begin_work(call, thread.id, thread.flight); });
  }

  // With the engine that heard the entry, whichever runs by now.
  [[gnu::flatten]] void work_ends(std::uint32_t correlation, bool succeeded) noexcept override {
    if (is_forked()) return;
    try {
      ThreadState& thread = this_thread();
      if (thread.busy || thread.flight.track == nullptr || thread.flight.correlation != correlation) return;
      const ScopedFlag busy(thread.busy, true);
      thread.engine->end_work(thread.flight, succeeded);
    } catch (const std::exception& error) {
      diagnose_quietly(nullptr, error);
    }
  }

  void capture_begins(nvidia::ContextHandle context, nvidia::Stream stream) noexcept override {
    hear([&](Engine&, ThreadState&) { captures().begin(context, stream); });
  }
  void capture_ends(nvidia::Stream stream, void* graph) noexcept override {
    hear([&](Engine&, ThreadState&) { captures().end(stream, graph); });
  }
  void graph_may_gain_kernel() noexcept override {
    hear([](Engine&, ThreadState&) { captures().node_added(); });
  }
  void graph_instantiated(void* graph, void* executable) noexcept override {
    hear([&](Engine&, ThreadState&) { captures().graph_instantiated(graph, executable); });
  }
  void graph_destroyed(void* handle) noexcept override {
    hear([&](Engine&, ThreadState&) { captures().graph_destroyed(handle); });
  }
  void event_recorded(void* event, nvidia::Stream stream) noexcept override {
    if (captures().any()) hear([&](Engine&, ThreadState&) { captures().event_recorded(event, stream); });
  }
  void stream_waits(nvidia::Stream stream, void* event) noexcept override {
    if (captures().any()) hear([&](Engine&, ThreadState&) { captures().stream_waits(stream, event); });
  }

  void window_opens() noexcept override {
    hear([](Engine& engine, ThreadState&) { engine.open_window(); });
  }
  void window_closes() noexcept override {
    hear([](Engine& engine, ThreadState&) { engine.close_window(); });
  }

  void context_may_end() noexcept override {
    hear([](Engine& engine, ThreadState&) { engine.context_may_end(); });
  }
  void context_begins(nvidia::ContextHandle context) noexcept override {
    hear([&](Engine& engine, ThreadState&) { engine.context_begins(context); });
  }
  void context_ends(nvidia::ContextHandle context) noexcept override {
    hear([&](Engine& engine, ThreadState&) {
      captures().end_all(context);
      engine.context_ends(context);
    });
  }
  void handles_die() noexcept override {
    hear([](Engine& engine, ThreadState&) { engine.forget_handles(); });
  }

  // Unlike the rest, this is heard inside kprof's own calls and inside a launch too.
  void cupti_fails() noexcept override {
    try {
      if (const auto engine = published_engine()) engine->cupti_failed();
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

}  // namespace kprof::collect
