#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "collect/core/recorder.hpp"
#include "collect/sync/launch_lock.hpp"
#include "nvidia/callbacks/subscriber.hpp"

// What the engine, which follows the program, hands to a collector, which measures it in one mode.
namespace kprof::collect {

/// A CUDA context from its first use to its end. The object lives as long as the engine.
struct Context {
  nvidia::ContextHandle handle = nullptr;
  Device device;  ///< Without its chip, which only the profiler knows.
  LaunchLock launch_lock;
  /// Set before Collector::release. A collector that finds it set must not start on the context again.
  std::atomic<bool> ended{false};
  /// The context is being destroyed, and CUPTI allows no synchronising call in that callback. kprof has
  /// waited for its work just before, if the context was current on the thread that destroys it.
  std::atomic<bool> dying{false};
};

/// A selected range that has found its context.
struct BoundRange {
  std::shared_ptr<const model::Subject> subject;
  Context* context = nullptr;
  std::shared_ptr<Sink> sink;  ///< Takes its record.
  std::uint64_t thread = 0;    ///< That opened it. Zero for a profiler window.
  bool measurement = false;    ///< It is one run of Session::measure.

  /// Some of its work is also that of a range that is neither inside it nor around it.
  std::atomic<bool> shared{false};

  // These have their last values by the time of Collector::close:
  std::uint64_t launches = 0;  ///< Kernels and graphs in it, selected or not.
  std::string cut_short;       ///< Why it ended before the program ended it, if it did.
  bool discarded = false;      ///< Its record is not wanted.

  /// Its record with no values yet: `incomplete` if it was cut short, else `ok`.
  [[nodiscard]] Record::Data start_record(model::Detail detail = {}) const;
};

class NodeSelector;

/// A selected launch, copy or memset, from its call's entry to its exit.
struct Work {
  nvidia::WorkCall call;  ///< Its symbol is null by now.
  Context* context = nullptr;
  std::shared_ptr<Sink> sink;            ///< Takes its records.
  std::shared_ptr<const Kernel> kernel;  ///< One pointer per symbol. Null unless it is a kernel.
  std::uint64_t kernel_hash = 0;
  std::uint64_t id = 0;
  std::uint32_t occurrence = 0;
  std::uint32_t stream = 0;          ///< Only where the filter or `kernels` mode needs it.
  std::shared_ptr<const Path> path;  ///< Never null.
  std::uint64_t path_hash = 0;
  /// The open ranges that it counts towards. Each was given to this collector, but may be closed by now.
  std::vector<std::shared_ptr<BoundRange>> ranges;
  /// Set for a graph whose nodes are selected one by one.
  std::shared_ptr<NodeSelector> nodes;
  /// Set by a collector that took the context's launch lock alone in `before`. It gives the launch lock back
  /// in `after`.
  bool alone = false;
};

/// How a collector wants to be used. The engine and Session::measure know nothing else about it.
struct CollectorTraits {
  /// The kernel filter applies, and each selected launch is added to the ranges around it. Otherwise the
  /// collector hears of all work, because its counters cover the context.
  bool filters_launches = false;
  bool wants_copies = false;
  bool wants_stream_ids = false;
  /// It takes the GPU's counters, so it must be tried out, and gives way to times if that fails.
  bool reads_counters = false;
  /// It traces from its construction on, with CUPTI's threads, which a forked child would lack.
  bool traces = false;
  /// CUPTI runs each kernel once per pass. Nothing can flush the cache in between, and NCCL's kernels hang.
  bool replays_kernels = false;
  /// It records a graph's kernels one by one.
  bool sees_graph_nodes = false;
  /// A range neither waits for the GPU nor takes counters, so every NVTX range can have a record.
  bool has_cheap_ranges = false;
  /// It samples or counts the instructions of kernels, each of which runs alone, so NCCL's kernels can hang.
  /// Session::measure then gives source lines in place of counters.
  bool finds_lines = false;
  /// Records come only after a `flush`, so a context must be flushed before it ends.
  bool needs_flush = false;
};

/// Any method may be called from any thread, and inside a CUPTI callback. kprof's listener ignores the CUDA
/// calls that they make. The engine turns an exception into a diagnostic.
class Collector {
 public:
  virtual ~Collector() = default;

  [[nodiscard]] virtual const CollectorTraits& traits() const = 0;

  /// Resolves the metrics on this context's chip. Throws Error for a mistake in them, and nvidia::Trouble.
  virtual void check(Context& /*context*/) {}
  /// Also takes the GPU's counters, which is the only way to learn whether they can be had.
  virtual void try_out(Context& /*context*/) {}
  /// Session::measure is about to run on this context, or has failed. With `may_enable_again` the collector
  /// is free to allocate device memory between runs.
  virtual void prepare_measurement(Context& /*context*/, bool /*may_enable_again*/) {}
  /// Turns the counters off on every GPU until they are next needed, so that tracing can have its turn.
  /// Throws CaptureOpen if a capture keeps them on.
  virtual void give_back_counters() {}

  virtual void open(const std::shared_ptr<BoundRange>& range) = 0;
  /// The range's record is due by the next `flush` or `release`, unless it is discarded.
  virtual void close(const std::shared_ptr<BoundRange>& range) = 0;

  virtual void before(Work& work) = 0;
  /// Follows every `before`, on the same thread.
  virtual void after(Work& work, bool succeeded) = 0;

  /// The program has just waited for the GPU, so some of its work has finished.
  virtual void note_wait() {}
  /// Hands over the records of all that has ended. It may wait for the GPU, unless a capture is open.
  virtual void flush() = 0;
  /// Records without values, for the ranges that still wait for more passes.
  virtual std::vector<Record::Data> unfinished() { return {}; }
  /// The context is about to be destroyed, or the session is stopping. The context's ranges are closed
  /// already.
  virtual void release(Context& context) = 0;
  /// CUPTI has met a fatal error, so the `after` of a call that is under way will never come. This may be
  /// called inside one of the collector's own calls to CUPTI.
  virtual void interrupt() {}
  /// Lets go of CUPTI, after every context is released. Later calls from straggling threads do nothing.
  virtual void finish() {}
};

}  // namespace kprof::collect
