#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "collect/core/recorder.hpp"

namespace kprof::collect {

/// A thread's outermost call to CUDA, between its entry and its exit.
struct HostCall {
  std::uint64_t run = 0;  ///< The run of HostCalls that heard its entry. Zero if there is no such call.
  std::uint32_t function = 0;
  const char* name = nullptr;  ///< Null for a call that gets no row.
  std::int64_t start = 0;
  std::int64_t launch_id = -1;
};

/// Options::api_calls: times the program's calls to CUDA, and the stretches for which kprof holds one of its
/// threads up, and writes them to the report's table `api_calls`. Thread-safe.
class HostCalls {
 public:
  /// Times kprof's own work on a thread of the program. `calls` may be null.
  class Delay {
   public:
    explicit Delay(HostCalls* calls) noexcept
        : calls_(calls), start_(calls != nullptr ? calls->now() : std::nullopt) {}
    ~Delay() {
      if (start_) calls_->add_delay(*start_);
    }
    Delay(const Delay&) = delete;
    Delay& operator=(const Delay&) = delete;

   private:
    HostCalls* const calls_;
    const std::optional<std::int64_t> start_;
  };

  /// `is_wanted` says whether the session is measuring at this moment.
  HostCalls(Recorder& recorder, std::function<bool()> is_wanted)
      : recorder_(recorder), is_wanted_(std::move(is_wanted)) {}

  /// Call it as the session starts or resumes. The exits of calls that began earlier may have gone unheard.
  void start();
  void begin(HostCall& call, std::uint32_t function, const char* name);
  void end(HostCall& call, std::uint32_t function);
  /// Hands the rows so far to the recorder.
  void flush();

 private:
  struct Row {
    const char* name;
    std::int64_t thread;
    Span span;
    std::int64_t launch_id;
  };

  /// In the session's time. Nothing while calls are not recorded, and before tracing has begun.
  std::optional<std::int64_t> now() noexcept;
  void add(const char* name, Span span, std::int64_t launch_id);
  void add_delay(std::int64_t start) noexcept;

  Recorder& recorder_;
  const std::function<bool()> is_wanted_;
  std::atomic<std::uint64_t> run_{0};
  std::atomic<std::uint64_t> origin_{0};
  base::Mutex mutex_;
  std::vector<Row> rows_ KPROF_GUARDED_BY(mutex_);
};

}  // namespace kprof::collect
