#include "session/further_listeners.hpp"

#include "session/modes.hpp"
#include "session/process.hpp"

namespace kprof::session {
namespace {

// Calls `action` with a part of the running engine, if it has that part. Unlike the main listener, these also
// hear what happens inside a launch or a copy.
template <class Part, class Action>
void hear_in(Part* (collect::Engine::*part_of)(), Action action) noexcept {
  if (is_inert()) return;
  collect::Engine* engine = nullptr;
  try {
    ThreadState& thread = this_thread();
    if (thread.in_kprof) return;
    const base::ScopedFlag in_kprof(thread.in_kprof, true);
    engine = running_engine(thread).get();
    if (Part* part = engine != nullptr ? (engine->*part_of)() : nullptr) action(*part, thread);
  } catch (const std::exception& error) {
    diagnose_quietly(engine, error);
  }
}

class EngineGraphListener final : public nvidia::GraphListener {
 public:
  void change_begins() noexcept override {
    hear_graphs([](Graphs&, ThreadState& thread) { thread.graph_change = {true, {}}; });
  }
  void change_ends(const nvidia::GraphChange& change) noexcept override {
    hear_graphs([&](Graphs& graphs, ThreadState& thread) { graphs.finish(thread.graph_change, change); });
  }
  void node_created(void* graph, void* node) noexcept override {
    hear_graphs([&](Graphs& graphs, ThreadState& thread) {
      auto path =
          std::make_shared<std::vector<collect::PathStep>>(thread.engine->scopes().path_for_node(thread));
      graphs.create(thread.graph_change, graph, nvidia::node_id(node), std::move(path));
    });
  }
  void node_cloned(void* node, void* original) noexcept override {
    hear_graphs([&](Graphs& graphs, ThreadState& thread) {
      graphs.clone(thread.graph_change, nvidia::node_id(node), nvidia::node_id(original));
    });
  }
  void destroyed(void* handle) noexcept override {
    hear_graphs([&](Graphs& graphs, ThreadState&) { graphs.destroy(handle); });
  }

 private:
  using Graphs = collect::CapturedGraphs;

  template <class Action>
  static void hear_graphs(Action action) noexcept {
    hear_in(&collect::Engine::captured_graphs, action);
  }
};

class EngineCallListener final : public nvidia::CallListener {
 public:
  void call_begins(std::uint32_t function, const char* name) noexcept override {
    hear_in(&collect::Engine::host_calls, [&](collect::HostCalls& calls, ThreadState& thread) {
      calls.begin(thread.host_call, function, name);
    });
  }
  void call_ends(std::uint32_t function) noexcept override {
    hear_in(&collect::Engine::host_calls,
            [&](collect::HostCalls& calls, ThreadState& thread) { calls.end(thread.host_call, function); });
  }
};

}  // namespace

nvidia::FurtherListeners further_listeners_for(collect::Engine& engine) {
  static auto* const graphs = new EngineGraphListener;
  static auto* const calls = new EngineCallListener;
  return {engine.captured_graphs() != nullptr ? graphs : nullptr,
          engine.host_calls() != nullptr ? calls : nullptr, flushes_after_every_range(engine.settings())};
}

}  // namespace kprof::session
