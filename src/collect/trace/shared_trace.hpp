#pragma once

#include <atomic>
#include <deque>
#include <variant>

#include "base/mutex.hpp"
#include "collect/trace/activity_matcher.hpp"

namespace kprof::collect {

/// The matcher and the writer, for many threads. The program and the samplers only leave notes, so neither
/// waits while a buffer of records is worked through.
class SharedTrace final : public nvidia::ActivityReceiver {
 public:
  struct Opened {
    std::shared_ptr<BoundRange> range;
  };
  struct Closed {
    std::shared_ptr<BoundRange> range;
    bool unheard;  ///< As for ActivityMatcher::close.
  };
  struct Called {
    Work work;
    GraphCall graph;
  };
  struct Returned {
    std::uint32_t correlation;
    bool succeeded;
  };
  struct Sampled {
    int device;
    nvidia::Samples samples;
  };
  using Note = std::variant<Called, Returned, Opened, Closed, Sampled>;

  SharedTrace(Recorder& recorder, const TraceOptions& options, std::uint64_t origin)
      : recorder_(recorder), writer_(recorder, options, origin), matcher_(writer_) {}

  /// Returns true if the caller should write some records itself, because too many are waiting. That is
  /// checked only every few thousand notes.
  bool note(Note note);
  void receive(const nvidia::ActivityBatch& batch) noexcept override;

  /// Calls `use(matcher, writer)` once they have every note. It must not call CUDA or CUPTI.
  template <class Use>
  auto with(Use use) {
    const base::Lock lock(mutex_);
    read_notes();
    return use(matcher_, writer_);
  }

  /// Whether the range's record goes straight to a journal.
  [[nodiscard]] bool is_journalled(const BoundRange& range) const { return writer_.is_journalled(range); }
  /// Tells the journal how many such ranges have ended and have no record yet. With `roughly`, a count that
  /// is not zero is brought up to date only after 64 more ranges, and only if that needs no wait for the
  /// journal.
  void count_unread(bool roughly = false);

  /// Diagnoses what was lost since the last call. One thread at a time.
  void report_losses();

 private:
  void tell_unread();
  [[nodiscard]] std::int64_t unread_change() const;
  void read_notes() KPROF_REQUIRES(mutex_);

  Recorder& recorder_;
  base::Mutex notes_mutex_;
  std::deque<Note> notes_ KPROF_GUARDED_BY(notes_mutex_);
  std::size_t calls_noted_ KPROF_GUARDED_BY(notes_mutex_) = 0;  // those in notes_
  std::uint64_t notes_taken_ KPROF_GUARDED_BY(notes_mutex_) = 0;
  std::atomic<std::size_t> backlog_{0};

  std::atomic<std::uint64_t> ranges_ended_{0};  // those that are journalled
  base::Mutex unread_mutex_{base::Rank::unread_count};
  std::atomic<std::int64_t> unread_{0};  // as the journal has it

  base::Mutex mutex_{base::Rank::activity_matcher};
  std::deque<Note> reading_ KPROF_GUARDED_BY(mutex_);
  TraceWriter writer_;
  ActivityMatcher matcher_ KPROF_GUARDED_BY(mutex_);
  // Running totals, so that a second loss of the same size is not taken for a repeated message.
  std::uint64_t dropped_ = 0;
  std::uint64_t untraced_ = 0;
  std::uint64_t cut_short_ = 0;
  std::uint64_t unmatched_ = 0;
};

}  // namespace kprof::collect
