#include "collect/trace_books.hpp"

#include "text/strings.hpp"

namespace kprof::collect {

bool TraceBooks::note(Note note) {
  constexpr std::size_t batch = 8192;
  const std::lock_guard lock(notes_mutex_);
  // Help is asked for only as a call returns or a range closes, when that work can be written.
  const bool at_an_end = std::holds_alternative<Returned>(note) || std::holds_alternative<Closed>(note);
  notes_.push_back(std::move(note));
  if (!at_an_end || ++notes_taken_ % batch != 0) return false;
  return notes_.size() / 2 + backlog_.load(std::memory_order_relaxed) >= batch;
}

void TraceBooks::read_notes() {
  reading_.clear();
  {
    const std::lock_guard lock(notes_mutex_);
    notes_.swap(reading_);
  }
  for (Note& note : reading_) {
    if (auto* work = std::get_if<Work>(&note)) {
      ledger_.begin(std::move(*work));
    } else if (const auto* returned = std::get_if<Returned>(&note)) {
      ledger_.end(returned->correlation, returned->succeeded);
    } else if (const auto* opened = std::get_if<Opened>(&note)) {
      ledger_.open(opened->range);
    } else if (const auto* sampled = std::get_if<Sampled>(&note)) {
      writer_.add_samples(sampled->device, sampled->samples);
    } else {
      ledger_.close(std::get<Closed>(note).range);
    }
  }
  reading_.clear();
  backlog_.store(ledger_.backlog(), std::memory_order_relaxed);
}

void TraceBooks::receive(const nvidia::ActivityBatch& batch) noexcept {
  try {
    with([&](Ledger& ledger, TraceWriter&) {
      ledger.receive(batch);
      ledger.write_ready();
    });
    if (batch.error) std::rethrow_exception(batch.error);
  } catch (const std::exception& error) {
    recorder_.diagnose(error);
  }
}

void TraceBooks::report_losses() {
  const Ledger::Losses losses = with([](Ledger& ledger, TraceWriter&) { return ledger.take_losses(); });
  if (losses.dropped > 0) {
    dropped_ += losses.dropped;
    recorder_.diagnose({"records_dropped",
                        "CUPTI has dropped " + text::counted(dropped_, "activity record") +
                            ", so the timeline has holes and may miss overlaps",
                        "Free some host and device memory, or trace a shorter stretch of the program."});
  } else if (losses.untraced > 0) {
    untraced_ += losses.untraced;
    recorder_.diagnose(
        {"untraced_work",
         "CUPTI gave no times for " + text::counted(untraced_, "launch or copy", "launches or copies"),
         "If it is the first launch, tracing began inside it: open a range or set Options::device before it. "
         "Otherwise free some device memory, and let the GPU finish before the session ends."});
  }
}

}  // namespace kprof::collect
