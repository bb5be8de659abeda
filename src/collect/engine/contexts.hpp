#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "base/recent_counts.hpp"
#include "collect/core/boundary.hpp"
#include "nvidia/device/cache_flusher.hpp"

namespace kprof::collect {

struct KnownKernel;

/// Who measures a context's work, and where the records go. With no collector, nobody does.
struct Route {
  std::shared_ptr<Collector> collector;
  std::shared_ptr<Sink> sink;
};

/// The route that Session::measure gives a context, in place of the session's.
struct ActiveMeasurement {
  Route route;
  ThreadId thread = 0;
  std::uint64_t first_range_id = 0;  ///< Older ranges are around the measurement.
  /// Off between the runs of the work. A range that opens then is only a label.
  bool takes_ranges = false;
  /// What finds its source lines, or null. It uses CUPTI between the runs too, when the route does not name
  /// it.
  std::shared_ptr<Collector> lines = nullptr;
  bool uses_filter = true;
};

/// A context, with what the engine keeps for it.
struct ContextState : Context {
  static constexpr std::uint64_t unknown_id = UINT64_MAX;
  /// CUPTI's id, which unlike the handle is never used again. The first launch tells it.
  std::atomic<std::uint64_t> id{unknown_id};
  std::atomic<bool> listed{true};
  /// Set before its ranges are cut short. No range may be given to a collector afterwards.
  std::atomic<bool> closing{false};
  /// The number of the last profiler window that has a range on this context.
  std::atomic<std::uint64_t> window{0};
  std::atomic<bool> has_measurement{false};

  [[nodiscard]] std::optional<ActiveMeasurement> measurement() const;
  void set_measurement(std::optional<ActiveMeasurement> measurement);

  mutable base::Mutex mutex;
  /// Each run of a measurement counts the occurrences of its launches from one.
  base::RecentCounts measurement_occurrences KPROF_GUARDED_BY(mutex);
  /// What its launches' handles stood for. The driver uses handles again, so `handles_epoch` dates them.
  std::unordered_map<void*, const KnownKernel*> kernels KPROF_GUARDED_BY(mutex);
  std::unordered_map<void*, nvidia::KernelAttributes> attributes KPROF_GUARDED_BY(mutex);
  std::map<std::uintptr_t, std::uint32_t> stream_ids KPROF_GUARDED_BY(mutex);
  std::uint64_t handles_epoch KPROF_GUARDED_BY(mutex) = 0;

  /// Held through a Session::measure.
  base::Mutex measuring{base::Rank::measurement};
  base::Mutex staging{base::Rank::staging};
  nvidia::CacheFlusher flusher KPROF_GUARDED_BY(staging);

 private:
  std::optional<ActiveMeasurement> measurement_ KPROF_GUARDED_BY(mutex);
};

/// The CUDA contexts that a session has seen. A context is listed from its first use until it or the session
/// ends. Its ContextState lives as long as this object, so a pointer to one never dangles. Thread-safe.
class Contexts {
 public:
  /// `device` is Options::device.
  Contexts(Recorder& recorder, std::optional<int> device) : recorder_(recorder), device_(device) {}

  void start();
  /// Lists no more contexts, and returns those that are listed.
  std::vector<ContextState*> stop();

  [[nodiscard]] ContextState* find(nvidia::ContextHandle handle) const;
  [[nodiscard]] std::vector<ContextState*> all() const;
  /// Finds the context, or asks the driver about it and lists it. Null if it is dead, or after `stop`.
  ContextState* learn(nvidia::ContextHandle handle);
  /// The thread's current context, or else the primary one of Options::device. Null if there is none.
  ContextState* current();
  void unlist(ContextState& context);

  /// A destroyed context may still be current on some thread, and its handle may be used again.
  void set_dead(nvidia::ContextHandle handle, bool dead);

 private:
  [[nodiscard]] ContextState* find_locked(nvidia::ContextHandle handle) const KPROF_REQUIRES(mutex_);
  [[nodiscard]] bool may_live(nvidia::ContextHandle handle) const;
  nvidia::ContextHandle primary_context();

  Recorder& recorder_;
  const std::optional<int> device_;
  std::atomic<nvidia::ContextHandle> retained_{nullptr};

  mutable base::Mutex mutex_;
  bool running_ KPROF_GUARDED_BY(mutex_) = false;
  std::deque<ContextState> ever_listed_ KPROF_GUARDED_BY(mutex_);
  std::vector<ContextState*> listed_ KPROF_GUARDED_BY(mutex_);
  std::set<nvidia::ContextHandle> dead_handles_ KPROF_GUARDED_BY(mutex_);
};

}  // namespace kprof::collect
