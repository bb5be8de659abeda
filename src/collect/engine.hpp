#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <set>

#include "collect/boundary.hpp"
#include "collect/counter_collector.hpp"
#include "collect/launch_book.hpp"
#include "collect/range_book.hpp"
#include "collect/settings.hpp"
#include "nvidia/cache_flusher.hpp"

namespace kprof::collect {

/// Who measures a context's work, and where the records go.
struct Route {
  enum class Style : std::uint8_t {
    muted,    ///< Nobody: the work is a warm-up, or nothing can be measured.
    ranges,   ///< All of it, since the counters cover the context.
    kernels,  ///< Selected launches.
    traced,   ///< Selected launches, copies and memsets.
  };

  Style style = Style::muted;
  std::shared_ptr<Collector> collector;
  std::shared_ptr<Sink> sink;
};

/// A context, with what the engine knows of it. The engine's mutex guards all but the last two.
struct Track : Context {
  explicit Track(BriefLock& engine_mutex) : own_gate(engine_mutex) { gate = &own_gate; }

  /// Session::measure's route, which stands in for the session's.
  struct Detour {
    Route route;
    std::uint64_t first_serial = 0;  ///< Older ranges are around the measurement.
    Occurrences occurrences;         ///< Each run counts from one.
  };

  Gate own_gate;
  std::optional<std::uint32_t> id;
  bool has_window = false;
  std::optional<Detour> detour;

  std::mutex measuring;
  nvidia::CacheFlusher flusher;
};

/// A thread's launch, copy or memset between its entry and its exit.
struct Flight {
  Track* track = nullptr;  ///< Null when there is none.
  std::uint32_t correlation = 0;
  std::shared_ptr<Collector> collector;  ///< Null unless the work is selected.
  Work work;
};

/// One session at work. It follows the program's contexts, ranges, windows and launches, decides what is
/// selected, and hands that to the collector. Thread-safe; its mutex is never held across a CUDA or CUPTI
/// call.
class Engine {
 public:
  /// Throws Error if the output cannot be written.
  Engine(Settings settings, Captures& captures);

  // engine.cpp
  /// Starts, or resumes. With `trouble` nothing can be measured, and every range says why.
  void start(const std::optional<Diagnostic>& trouble);
  /// Checks what can be known already without initialising CUDA, unless the options ask for a device or for
  /// counters.
  void check_options();
  /// Ends open ranges for this reason, and lets go of CUPTI.
  void suspend(const std::string& reason);
  /// After `suspend`: says what was never matched or measured, and writes the output. Returns its path.
  std::optional<std::string> conclude(bool explain_silence);
  Report report(bool forget_records);
  /// Throws for a mistake in the options, and for missing counters where they are required.
  void throw_if_unmet() const;

  /// Ends what waits for a callback that will never come. It makes no call to CUPTI.
  void cupti_failed();

  // engine_contexts.cpp
  void context_begins(nvidia::ContextHandle handle);
  void context_may_end();
  void context_ends(nvidia::ContextHandle handle);

  // engine_ranges.cpp
  /// Null unless the session is running. `measured_on` is given for one run of Session::measure.
  RangePointer open_range(std::string_view name, Labels labels, ThreadId thread,
                          Track* measured_on = nullptr);
  void close_range(OpenRange& range, bool discard = false);
  void open_window();
  void close_window();

  // engine_launches.cpp
  void begin_work(const nvidia::WorkCall& call, ThreadId thread, Flight& flight);
  void end_work(Flight& flight, bool succeeded);
  void forget_handles() { launches_.forget_handles(); }

  // For Session::measure
  /// The current context, or the primary one of Options::device. Null if there is none, or nothing can be
  /// measured.
  Track* current_track();
  /// The session's own route. The first call learns whether counters can be had, and falls back to tracing if
  /// not.
  Route settled_route(Track& track);
  /// Sends a context's work another way, or back. The ranges that were open around it get no values.
  void set_detour(Track& track, std::optional<Route> route);
  /// Ignores a thread that has no context yet, or stops doing so.
  void set_muted(ThreadId thread, bool muted);
  /// What a range opened now on this thread would be called.
  std::shared_ptr<const report::Subject> subject_for(std::string_view name, Labels labels,
                                                     ThreadId thread) const;
  /// Why nothing can be measured, if that is so.
  [[nodiscard]] std::optional<std::string> obstacle() const;

  [[nodiscard]] const Settings& settings() const { return settings_; }
  Services& services() { return services_; }
  Recorder& recorder() { return *recorder_; }

 private:
  using Held = std::unique_lock<BriefLock>;

  Track* find_track(nvidia::ContextHandle handle) {
    for (Track* track : live_tracks_) {
      if (track->handle == handle) return track;
    }
    return nullptr;
  }
  Track* track_for(nvidia::ContextHandle handle);
  void retire(Track& track, const std::string& reason);
  void fall_back_to_times(const std::string& cause);
  void trace_instead(const std::string& shortfall, std::int64_t sample_interval);
  std::vector<Diagnostic> remarks(bool explain_silence);
  [[nodiscard]] Diagnostic silence() const;
  [[nodiscard]] const Route& route_of(const Track& track) const {
    return track.detour ? track.detour->route : route_;
  }

  void owe_record(OpenRange& range, OpenRange::State state);
  void bind(OpenRange& range, Track& track);
  /// Binds the waiting ranges that work on `track` would be inside. Unlocks meanwhile.
  void bind_waiting(ThreadId thread, Track& track, bool with_window, Held& lock);
  /// Takes a measured range on `track` back from its collector, for a measurement inside it.
  void surrender(OpenRange& range, const Track& track);
  void record_idle_window();
  void settle(OpenRange& range, const std::string& cut_short, bool discard = false);
  void settle_all(const std::vector<RangePointer>& ranges, const std::string& cut_short);

  Track* learn_context(const nvidia::WorkCall& call, Track* track, Held& lock);
  void hand_over(Flight& flight, Held& lock);
  void take_back(Flight& flight, bool succeeded);
  void tell_of_other_context(const OpenRange& range, const Track& track);
  bool select_work(const nvidia::WorkCall& call, ThreadId thread, Track& track, Flight& flight, Held& lock);
  bool passes_filter(const nvidia::WorkCall& call, const LaunchBook::KnownKernel* kernel,
                     const OpenRange* innermost, std::uint64_t id, const Track& track, std::uint32_t stream);
  bool route_work(const nvidia::WorkCall& call, const LaunchBook::KnownKernel* kernel,
                  const OpenRange* innermost, Track& track, Flight& flight, Held& lock);
  bool count_in_ranges(const OpenRange* innermost, const Track& track, bool is_launch);
  std::uint32_t stream_of(const nvidia::WorkCall& call, Held& lock);

  const Settings settings_;
  const bool needs_range_;  // only launches inside a selected range are measured
  const bool filters_kernels_;
  std::shared_ptr<Recorder> recorder_;
  Services services_;

  std::atomic<bool> concluded_{false};
  std::mutex probing_;  // taken before mutex_

  mutable BriefLock mutex_;
  bool running_ = false;
  std::optional<std::string> obstacle_;
  Route route_;
  bool counts_ = false;                         // the route reads counters
  std::shared_ptr<CounterCollector> unproven_;  // the route's collector, until it has had the counters once
  std::deque<Track> tracks_;
  std::vector<Track*> live_tracks_;
  std::set<nvidia::ContextHandle> dead_handles_;  // may still be current on some thread
  nvidia::ContextHandle retained_ = nullptr;
  std::set<ThreadId> muted_;

  LaunchBook launches_;
  Occurrences occurrences_;
  RangeBook ranges_;
  select::RangeSelector range_selector_;
  const std::shared_ptr<const Path> no_path_ = std::make_shared<Path>();
  const Kernel no_kernel_{};
  const bool admits_no_path_;
  const bool reads_stream_ = launches_.selector().reads_stream();
  int waiting_ = 0;  // ranges in that state

  struct Window {
    bool selected = false;
    bool saw_work = false;
  };
  std::optional<Window> window_;
  std::uint64_t windows_ = 0;
};

}  // namespace kprof::collect
