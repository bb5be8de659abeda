#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

// Options::emit_nvtx: kprof's ranges as NVTX ranges.
namespace kprof::session {

/// Whether KPROF_EMIT_NVTX is on. Nsight Systems holds CUPTI, so a program under it usually has no session.
bool emits_nvtx_with_no_session();

/// What it takes to end one range in NVTX. Both are empty for a range that was not emitted.
struct EmittedRange {
  std::shared_ptr<std::atomic<bool>> has_ended;  ///< For a range that was pushed.
  std::optional<std::uint64_t> id;               ///< For a range that was started.
};

/// The ranges that one thread has pushed. NVTX pops only the thread's own innermost range, while kprof's may
/// end in any order and on any thread. Such a range is popped when the thread next finds it innermost.
class EmittedRanges {
 public:
  /// The ranges of tasks interleave as a rule, so they are started and not pushed.
  EmittedRange begin(std::string_view name, bool is_in_task);
  /// The range may be another thread's.
  void end(const EmittedRange& range);

 private:
  void pop_ended();

  std::vector<std::shared_ptr<std::atomic<bool>>> pushed_;
};

}  // namespace kprof::session
