#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "collect/collector.hpp"
#include "collect/verdict.hpp"
#include "select/selector.hpp"

namespace kprof::collect {

/// Zero stands for no thread: a profiler window belongs to the whole process.
using ThreadId = std::uint64_t;

/// A range from its opening to its end, whether it is measured or only a label.
struct OpenRange {
  enum class State : std::uint8_t {
    label,     ///< No record is owed.
    waiting,   ///< For the first launch, to learn its context.
    opening,   ///< Its own thread is about to give it to a collector.
    measured,  ///< By `collector`.
    refused,   ///< Its record will say `refusal`.
  };

  std::shared_ptr<const report::Subject> subject;
  std::uint64_t path_hash = 0;
  ThreadId thread = 0;
  std::uint64_t serial = 0;
  select::RangeChoice choice;
  bool admitted = false;  ///< By the kernel filter's `inside`.

  /// Held while it is given to a collector or taken back. Taken before the engine's mutex, which guards the
  /// rest.
  std::mutex transition;
  State state = State::label;
  Context* context = nullptr;
  std::shared_ptr<BoundRange> bound;
  std::shared_ptr<Collector> collector;
  Verdict refusal;
  bool told_of_other_context = false;
};

using RangePointer = std::shared_ptr<OpenRange>;

/// The open ranges of all threads, oldest first. Not thread-safe.
class RangeBook {
 public:
  /// A label inside the thread's open ranges.
  RangePointer add(std::string_view name, Labels labels, ThreadId thread);
  [[nodiscard]] std::shared_ptr<const report::Subject> subject_for(std::string_view name, Labels labels,
                                                                   ThreadId thread) const;
  /// How many ranges have been opened so far, and so the next one's serial.
  [[nodiscard]] std::uint64_t opened() const { return opened_; }
  void remove(const OpenRange& range);
  [[nodiscard]] const std::vector<RangePointer>& all() const { return open_; }

  [[nodiscard]] const OpenRange* innermost(ThreadId thread) const {
    for (auto at = open_.rbegin(); at != open_.rend(); ++at) {
      if ((*at)->thread == thread) return at->get();
    }
    return nullptr;
  }

  /// The innermost range around a launch. A thread with no range of its own works for whoever last opened one
  /// on that context, as autograd's thread does.
  [[nodiscard]] const OpenRange* around(ThreadId thread, const Context& context) const {
    const OpenRange* adopted = nullptr;
    for (auto at = open_.rbegin(); at != open_.rend(); ++at) {
      const OpenRange& range = **at;
      if (range.thread == thread) return &range;
      const bool fits = range.thread != 0 && (range.context == nullptr || range.context == &context);
      if (adopted == nullptr && fits) adopted = &range;
    }
    return adopted;
  }

  /// Whether a launch on `context`, whose innermost range is `innermost`, is inside `range`.
  static bool encloses(const OpenRange& range, const OpenRange* innermost, const Context& context) {
    return range.thread == 0 ? range.context == &context
                             : innermost != nullptr && range.thread == innermost->thread;
  }

 private:
  std::vector<RangePointer> open_;
  std::uint64_t opened_ = 0;
};

}  // namespace kprof::collect
