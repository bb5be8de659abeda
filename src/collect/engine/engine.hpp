#pragma once

#include "collect/core/settings.hpp"
#include "collect/engine/launches.hpp"

namespace kprof::collect {

/// One session at work. Contexts, Scopes and Launches each follow one part of the program, and Collectors
/// holds whatever measures it. The engine starts and stops them in order, and owns what takes several of
/// them. It has no lock of its own. Thread-safe, except that `start`, `suspend` and `conclude` must take
/// turns.
class Engine {
 public:
  /// Throws Error if the output cannot be written.
  Engine(Settings settings, CollectorFactories factories, Captures& captures);

  /// Starts, or resumes. With `trouble` nothing can be measured, and every range says why.
  void start(const std::optional<Diagnostic>& trouble);
  /// Checks what can be known without initialising CUDA, unless the options ask for a device or for counters.
  void check_options();
  /// Ends open ranges for this reason, and lets go of CUPTI.
  void suspend(const char* reason);
  /// After `suspend`: says what was never matched or measured, and writes the output. Returns its path.
  std::optional<std::string> conclude(bool explain_empty_report);
  /// Throws as `throw_if_unmet` does, and then forgets no record.
  Report report(bool forget_records);
  /// Throws for a mistake in the options, and for missing counters where they are required.
  void throw_if_unmet() const;

  void begin_work(const nvidia::WorkCall& call, Thread& thread);
  /// A call that begins a stream capture has begun.
  void capture_may_begin();
  /// A call that destroys or resets the current context has begun.
  void context_may_end();
  void context_ends(nvidia::ContextHandle handle);
  /// Ends what waits for a callback that will never come. It makes no call to CUPTI.
  void cupti_failed();

  [[nodiscard]] const Settings& settings() const { return settings_; }
  Recorder& recorder() { return *recorder_; }
  Services& services() { return services_; }
  Contexts& contexts() { return contexts_; }
  Collectors& collectors() { return collectors_; }
  Scopes& scopes() { return scopes_; }
  Launches& launches() { return launches_; }
  /// Each is null unless the session needs it.
  CapturedGraphs* captured_graphs() {
    return graph_nodes_.follows_captures() ? &graph_nodes_.captured() : nullptr;
  }
  HostCalls* host_calls() { return host_calls_ ? &*host_calls_ : nullptr; }

 private:
  ContextState* context_of(const nvidia::WorkCall& call, Thread& thread);
  void release_context(ContextState& context, const std::string& reason);
  std::vector<Diagnostic> remarks(bool explain_empty_report);
  [[nodiscard]] Diagnostic why_nothing_was_measured() const;

  const std::uint64_t id_;
  const Settings settings_;
  const std::shared_ptr<Recorder> recorder_;
  Services services_;
  select::LaunchSelector launch_selector_;
  Contexts contexts_;
  const CollectorTraits traits_;  // of the mode's own collector
  Collectors collectors_;
  Scopes scopes_;
  GraphNodes graph_nodes_;
  Launches launches_;
  std::optional<HostCalls> host_calls_;
  std::atomic<bool> concluded_{false};
};

}  // namespace kprof::collect
