#pragma once

#include <functional>
#include <optional>
#include <string>

#include "collect/core/line_collector.hpp"
#include "collect/engine/contexts.hpp"

namespace kprof::collect {

/// How to make the collectors of a mode. Each factory may throw nvidia::Trouble.
struct CollectorFactories {
  CollectorTraits traits;  ///< Those of the collector that `own` makes.
  std::function<std::shared_ptr<Collector>(Services&)> own;
  /// Gives times where counters cannot be had. Its records are `incomplete`, for the reason given.
  std::function<std::shared_ptr<Collector>(Services&, const std::string& shortfall)> fallback;
  /// Gives Session::measure its `kernel_time`. Null if the mode's own collector gives that.
  std::function<std::shared_ptr<Collector>(Services&)> timer;
  /// Gives Session::measure its source lines.
  std::function<std::shared_ptr<LineCollector>(Services&)> lines = nullptr;
};

/// Makes, tries out, replaces and finishes the collector of a session.
///
/// A collector that reads counters is unproven until it has had them once. If it cannot have them, or they
/// later turn out not to work, the fallback takes its place for good. With an obstacle there is no collector,
/// and every range says why. Thread-safe.
class Collectors {
 public:
  Collectors(Services& services, Contexts& contexts, std::shared_ptr<Sink> sink, CollectorFactories factories)
      : services_(services), contexts_(contexts), sink_(std::move(sink)), factories_(std::move(factories)) {}

  /// With `later`, the collector is made by `make_now` or by the first `proven`.
  void start(std::optional<std::string> obstacle, bool later);
  void make_now();
  /// Call it once every context is released.
  void finish();
  /// CUPTI has met a fatal error.
  void interrupt(const std::string& obstacle);

  /// Null if nothing can be measured. It takes no lock.
  [[nodiscard]] const CollectorTraits* traits() const { return traits_.load(std::memory_order_acquire); }
  /// The same, but null too while the collector is not yet made.
  [[nodiscard]] const CollectorTraits* traits_if_made() const {
    return state_ == State::unmade ? nullptr : traits();
  }
  [[nodiscard]] Route route() const;
  /// The same, after making, trying out or replacing the collector, if any of that is due.
  Route proven(ContextState& context);
  /// Resolves the metrics of an unproven collector, without taking the counters.
  void check(ContextState& context);
  /// Why nothing can be measured, if that is so.
  [[nodiscard]] std::optional<std::string> obstacle() const;
  /// Waits for a set-up that is under way on another thread, and allows no other.
  void stop_setting_up();

  [[nodiscard]] bool has_timer() const { return factories_.timer != nullptr; }
  /// The caller has the arbiter's turn for tracing. Null if the session has stopped or lost its counters.
  /// Throws nvidia::Trouble.
  std::shared_ptr<Collector> start_timer();
  void finish_timer();
  /// Null if the session has stopped, or does not read counters. It lives at least until the next one is
  /// made.
  std::shared_ptr<LineCollector> make_line_collector();

 private:
  enum class State : std::uint8_t { stopped, unmade, unproven, counting, final };

  void make(const std::function<std::shared_ptr<Collector>()>& factory) KPROF_REQUIRES(set_up_);
  void try_out(ContextState& context) KPROF_REQUIRES(set_up_);
  void replace_failed_counters() KPROF_REQUIRES(set_up_);
  void fall_back(const std::string& cause) KPROF_REQUIRES(set_up_);

  Services& services_;
  Contexts& contexts_;
  const std::shared_ptr<Sink> sink_;
  const CollectorFactories factories_;
  std::atomic<const CollectorTraits*> traits_{nullptr};
  std::atomic<State> state_{State::stopped};  // changes only under `set_up_`

  base::Mutex set_up_{base::Rank::collector_set_up};
  std::shared_ptr<Collector> timer_ KPROF_GUARDED_BY(set_up_);
  std::shared_ptr<LineCollector> lines_ KPROF_GUARDED_BY(set_up_);

  mutable base::Mutex mutex_;
  std::shared_ptr<Collector> collector_ KPROF_GUARDED_BY(mutex_);
  std::optional<std::string> obstacle_ KPROF_GUARDED_BY(mutex_);
};

}  // namespace kprof::collect
