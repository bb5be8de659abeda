#pragma once

#include <cstdint>
#include <exception>
#include <vector>

#include "kprof/record.hpp"

// CUPTI's activity records: when each kernel, copy and memset ran.
namespace kprof::nvidia {

struct Activity {
  Kind kind = Kind::kernel;
  std::uint32_t correlation = 0;  ///< Of the call that launched it. A graph's nodes share the graph's.
  std::uint32_t device = 0;       ///< As CUPTI numbers them.
  std::uint32_t stream = 0;
  Span span;                ///< In CUPTI's time.
  std::uint32_t graph = 0;  ///< The id of the executable graph. Zero outside a graph.
  std::uint64_t node = 0;   ///< Zero outside a graph.
  /// A kernel's symbol, which may be null, or a literal such as "memcpy HtoD".
  const char* name = nullptr;
  std::uint64_t bytes = 0;
  // For kernels:
  Dim3 grid;
  Dim3 block;
  Dim3 cluster{0, 0, 0};
  int registers_per_thread = 0;
  int static_shared_memory = 0;
  int dynamic_shared_memory = 0;
  int shared_memory_config_size = 0;

  /// False where the GPU had no room for the timestamps, or a forced flush came before the work ended.
  [[nodiscard]] bool timed() const { return span.start > 0 && span.end >= span.start; }
};

/// Buffers are numbered as they are lent to CUPTI, which reserves a record in one as the work is launched.
struct BufferLoans {
  std::uint64_t lent = 0;
  std::uint64_t returned = 0;  ///< Every buffer with a lower number is back.
};

struct ActivityBatch {
  std::vector<Activity> activities;
  std::uint64_t dropped = 0;  ///< Records that CUPTI had no room for, since the last batch.
  std::exception_ptr error;   ///< Why more may be missing.
  BufferLoans loans;
  bool cut_short = false;  ///< The buffer had an incomplete record, past which it cannot be read.
};

/// Gets one batch at a time, on any thread, CUPTI's own included. It must not call CUDA or CUPTI.
class ActivityReceiver {
 public:
  virtual ~ActivityReceiver() = default;
  virtual void receive(const ActivityBatch& batch) noexcept = 0;
};

/// The clock of activity records and PM samples, in nanoseconds.
std::uint64_t cupti_timestamp();

/// What Activity::graph holds for the nodes of this CUgraphExec. Zero where CUPTI is too old to say.
std::uint32_t graph_id(void* executable);

/// Owns the process's activity tracing, one at a time. It does not initialise CUDA. Throws Trouble.
/// A flush never returns in a forked child, so a child must not touch it.
class ActivityTrace {
 public:
  explicit ActivityTrace(ActivityReceiver& receiver);
  /// The receiver hears nothing afterwards.
  ~ActivityTrace();
  ActivityTrace(const ActivityTrace&) = delete;
  ActivityTrace& operator=(const ActivityTrace&) = delete;

  /// Turns tracing on, or on again: initialising the profiler is reported to turn it off.
  void enable();
  void disable();
  /// Delivers the buffers whose work has all ended, then a batch with the drop count. It does not wait for
  /// the GPU. `forced` delivers the other buffers too, and their unfinished work is never timed.
  void flush(bool forced = false);
  [[nodiscard]] BufferLoans loans() const;

 private:
  void let_go() noexcept;

  bool enabled_ = false;
};

}  // namespace kprof::nvidia
