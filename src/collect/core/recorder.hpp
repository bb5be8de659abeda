#pragma once

#include <array>
#include <exception>
#include <map>
#include <set>

#include "base/mutex.hpp"
#include "collect/core/reading_pace.hpp"
#include "metrics/resolve.hpp"
#include "model/report_builder.hpp"
#include "store/output.hpp"

namespace kprof::analyze {
struct LaunchConfig;
}

namespace kprof::collect {

/// Where finished records go. Thread-safe.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual void add(Record::Data record) = 0;

  // A measurement's sink also hears what its work launches, whichever collector measures that work.
  virtual void note_kernel(const std::shared_ptr<const Kernel>& /*kernel*/,
                           const analyze::LaunchConfig& /*launch*/) {}
  /// A graph was launched, and nothing will tell its kernels.
  virtual void note_unseen_kernels() {}
};

/// A session's report as it grows, its journal, and its diagnostics. Thread-safe.
class Recorder : public Sink {
 public:
  /// Throws Error if `output` is set and cannot be written. With `on_first_use` the file is left alone until
  /// `note_use`.
  Recorder(Run run, const std::optional<std::string>& output, bool on_first_use = false,
           bool read_each_range = false);
  void note_use();
  [[nodiscard]] bool awaits_use() const;

  /// Gives the record its id and derived values, and its findings unless it has some already.
  void add(Record::Data record) override { keep(std::move(record)); }
  Record keep(Record::Data record);
  /// Journals a launch's record as it stands so far. After a crash, the last draft of a launch stands in for
  /// a record that never came.
  void draft(Record::Data record);
  void derive(Record::Data& record);

  void set_producer(const Producer& producer);
  /// Replaces an earlier description of the same device.
  void add_device(const Device& device);
  /// Describes the metrics, says what was dropped, and applies their derived values to that device's records.
  void add_metrics(int device, const std::shared_ptr<const metrics::Resolved>& resolved);
  /// Appends to the curve of the same metric and device.
  void add_curve(const Curve& curve);
  /// Appends to the report's table of the same name.
  void add_rows(model::Table rows);

  /// Prints and keeps it, unless it has been said already.
  void diagnose(const Diagnostic& diagnostic);
  /// The same, but not before `note_use`: a shell that kprof was preloaded into has no trouble with its GPU.
  void diagnose_on_use(const Diagnostic& diagnostic);
  /// Diagnoses any exception, and returns its message for a record's reason.
  std::string diagnose(const std::exception& error);
  /// Runs `step`, and diagnoses what it throws. Returns whether it threw nothing.
  template <class Step>
  bool attempt(Step step) {
    try {
      step();
      return true;
    } catch (const std::exception& error) {
      diagnose(error);
      return false;
    }
  }
  /// The first diagnostic whose code is `wanted`.
  [[nodiscard]] std::optional<Diagnostic> first_diagnostic(bool (*wanted)(std::string_view code)) const;

  /// The CUPTI timestamp that spans count from, which is the `now` of the first call.
  std::uint64_t time_origin(std::uint64_t now);
  /// Nothing before that first call.
  [[nodiscard]] std::optional<std::uint64_t> known_time_origin() const;

  [[nodiscard]] bool journals() const { return journals_; }
  [[nodiscard]] const ReadingPace& pace() const { return pace_; }
  /// Tells the pace how long it took to read finished ranges, and says so when that changes it to batches.
  void add_reading_cost(ReadingPace::Clock::duration cost);
  /// `change` more ranges, or fewer, have ended without a record yet. The journal keeps the total, so that
  /// after a crash it can say what it lacks.
  void count_unread(std::int64_t change);
  [[nodiscard]] std::uint64_t record_count() const;
  /// For a session whose trouble has been printed already.
  void print_nothing() { prints_ = false; }
  /// Keeps records in the output file only, for a session whose report nobody can ask for.
  void keep_nothing_in_memory() { remembers_ = false; }
  /// `unfinished` records and `passing` diagnostics may stop being true, so they are shown and not kept.
  Report snapshot(bool forget_records, std::vector<Record::Data> unfinished,
                  const std::vector<Diagnostic>& passing);
  void forget_records();
  /// Writes the output file, if there is one, and returns its path. Throws Error if it cannot.
  std::optional<std::string> commit();

 private:
  template <class Entry>
  void journal(const Entry& entry) KPROF_REQUIRES(mutex_);
  void open_output() KPROF_REQUIRES(mutex_);
  void hear_output() KPROF_REQUIRES(mutex_);
  void describe(const model::Values& values, std::shared_ptr<const model::Columns>& last)
      KPROF_REQUIRES(mutex_);
  void keep_diagnostic(const Diagnostic& diagnostic) KPROF_REQUIRES(mutex_);
  void complete(Record::Data& record) KPROF_REQUIRES(mutex_);
  void derive_locked(Record::Data& record) const KPROF_REQUIRES(mutex_);

  ReadingPace pace_;
  mutable base::Mutex mutex_{base::Rank::recorder};
  model::ReportBuilder builder_ KPROF_GUARDED_BY(mutex_){"kprof"};
  Report::Data& report_ KPROF_GUARDED_BY(mutex_) = builder_.report;
  std::unique_ptr<store::Output> output_ KPROF_GUARDED_BY(mutex_);
  std::optional<std::string> unopened_ KPROF_GUARDED_BY(mutex_);
  std::optional<Diagnostic> due_on_use_ KPROF_GUARDED_BY(mutex_);
  const bool journals_;
  bool remembers_ = true;
  bool prints_ = true;
  std::map<int, std::shared_ptr<const metrics::Resolved>> derived_by_device_ KPROF_GUARDED_BY(mutex_);
  std::map<std::string, std::set<std::string>> said_ KPROF_GUARDED_BY(mutex_);  // messages by code
  std::array<std::shared_ptr<const model::Columns>, 2> described_
      KPROF_GUARDED_BY(mutex_);  // the last values and facts
  std::optional<std::uint64_t> origin_ KPROF_GUARDED_BY(mutex_);
};

}  // namespace kprof::collect
