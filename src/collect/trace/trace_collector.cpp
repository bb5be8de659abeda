#include "collect/trace/trace_collector.hpp"

#include <algorithm>
#include <set>
#include <thread>

#include "base/blocked_signals.hpp"
#include "base/forks.hpp"
#include "base/mutex.hpp"
#include "collect/trace/flush_pace.hpp"
#include "collect/trace/sampler.hpp"
#include "nvidia/lifetime.hpp"
#include "nvidia/trouble.hpp"

namespace kprof::collect {
namespace {

// Left alone, CUPTI delivers only full buffers, and a crash would take the rest with it.
constexpr std::chrono::milliseconds flush_period{100};
// Where the sampler counts cycles of a clock that has slowed down, one sample can take several intervals.
constexpr int most_sample_waits = 5;
// A range's end waits for its last sample only up to this interval, in nanoseconds.
constexpr std::int64_t longest_awaited_interval = 10'000'000;

class TraceCollector final : public Collector {
 public:
  TraceCollector(Recorder& recorder, Captures& captures, TraceOptions options)
      : recorder_(recorder),
        captures_(captures),
        options_(std::move(options)),
        shared_(recorder, options_, recorder.time_origin(nvidia::cupti_timestamp())),
        trace_(std::in_place, shared_) {}

  [[nodiscard]] const CollectorTraits& traits() const override { return tracing_traits; }

  void open(const std::shared_ptr<BoundRange>& range) override {
    if (!live()) return;
    if (range->context != nullptr) prepare(*range->context);
    note(SharedTrace::Opened{range});
  }
  void close(const std::shared_ptr<BoundRange>& range) override {
    note(SharedTrace::Closed{range, cupti_has_ended()});
    if (live() && shared_.is_journalled(*range) && !forked()) read_for_journal(*range);
  }

  // The note is there before the launch, because its record may be delivered before the call returns.
  void before(Work& work) override {
    ++calls_under_way_;
    if (!live()) return;
    prepare(*work.context);
    note(SharedTrace::Called{work, identify_graph(work.call)});
  }
  void after(Work& work, bool succeeded) override {
    note(SharedTrace::Returned{work.call.correlation, succeeded});
    if (options_.read_each_range) has_new_work_ = true;
    --calls_under_way_;
  }

  void note_wait() override {
    if (!options_.read_each_range || !live() || forked() || recorder_.pace().in_batches()) return;
    if (recorder_.journals() && has_new_work_.exchange(false)) read_finished_work();
  }

  void flush() override {
    if (forked()) return;
    const base::Lock lock(control_);
    if (live()) write_drained(nullptr);
  }

  void release(Context& context) override {
    if (forked()) return;
    const base::Lock lock(control_);
    if (!live()) return;
    if (context.dying) {
      note_drained(context);
    } else {
      wait_for_calls_under_way();
      write_drained(&context);
    }
    const base::Lock preparing(preparing_);
    last_prepared_ = nullptr;
    prepared_.erase(&context);
    const int device = context.device.index;
    const auto sampler = samplers_.find(device);
    const auto on_device = [&](const Context* other) { return other->device.index == device; };
    if (sampler == samplers_.end() || std::any_of(prepared_.begin(), prepared_.end(), on_device)) return;
    sampler->second->finish();
    samplers_.erase(sampler);
  }

  void finish() override {
    if (forked()) return;
    const base::Lock lock(control_);
    if (finished_.exchange(true)) return;
    const base::Lock preparing(preparing_);
    flushing_thread_.reset();
    DrainResult drained;
    drained.last = true;
    if (!cupti_has_ended()) {
      recorder_.attempt([&] { trace_->disable(); });
      drained.all_delivered = recorder_.attempt([&] { trace_->flush(true); });
    }
    for (const auto& [device, sampler] : samplers_) sampler->finish();
    samplers_.clear();
    {
      const base::Lock collecting(collecting_);
      trace_.reset();
    }
    shared_.with([&](ActivityMatcher& matcher, TraceWriter&) { matcher.write_drained(drained); });
    report_shortcomings();
  }

  [[nodiscard]] bool forked() const { return base::fork_count() != forks_; }

 private:
  [[nodiscard]] bool live() const { return !finished_.load(std::memory_order_acquire); }

  static bool cupti_has_ended() { return nvidia::fatal_error() != nullptr; }

  // Another thread's launch that has been noted, but has not reached the driver, would run after tracing is
  // off.
  void wait_for_calls_under_way() const {
    const auto deadline = FlushPace::Clock::now() + std::chrono::seconds(1);
    while (calls_under_way_ != 0 && !cupti_has_ended() && FlushPace::Clock::now() < deadline)
      std::this_thread::sleep_for(std::chrono::microseconds(100));
  }

  void report_shortcomings() {
    shared_.report_losses();
    if (const auto waited = pace_.take_diagnostic()) recorder_.diagnose(*waited);
  }

  GraphCall identify_graph(const nvidia::WorkCall& call) {
    GraphCall graph;
    if (call.kind != Kind::graph) return graph;
    recorder_.attempt([&] {
      graph = {nvidia::graph_id(call.graph), static_cast<std::int64_t>(nvidia::cupti_timestamp())};
    });
    return graph;
  }

  // A program that launches faster than kprof's thread writes has to help, so that memory stays bounded.
  void note(SharedTrace::Note note) {
    if (!live() || !shared_.note(std::move(note)) || forked()) return;
    const auto start = FlushPace::Clock::now();
    collect([&] { catch_up_with_samples(0); });
    pace_.add_catching_up(FlushPace::Clock::now() - start);
  }

  // A process may end by _exit or a signal right after a range, as a pool's workers do. So what has finished
  // is journalled now, while that is cheap. Otherwise the thread does it within a few periods.
  void read_for_journal(const BoundRange& range) {
    const bool is_busy = pace_.count_range() && !options_.read_each_range;
    // A range that is cut short may end in a resource callback, which must not flush.
    if (is_busy || recorder_.pace().in_batches() || !range.cut_short.empty())
      return shared_.count_unread(is_busy);
    read_finished_work();
  }

  void read_finished_work() {
    const auto start = FlushPace::Clock::now();
    collect([&] {
      const bool needs_only_samples = shared_.with([](ActivityMatcher& matcher, TraceWriter&) {
        return !matcher.awaits_launches() && matcher.awaits_samples();
      });
      if (!needs_only_samples) return;
      if (options_.sample_interval > longest_awaited_interval) return catch_up_with_samples(0);
      for (const auto& sampler : samplers()) sampler->wait_for_sample();
      catch_up_with_samples(most_sample_waits);
    });
    const auto cost = FlushPace::Clock::now() - start;
    pace_.add_reading(cost);
    recorder_.add_reading_cost(cost);
  }

  // Starts what the context's first work needs: the threads, and its device's sampler.
  void prepare(Context& context) {
    if (last_prepared_.load(std::memory_order_acquire) == &context) return;
    const base::Lock lock(preparing_);
    if (!live() || context.ended || forked() || cupti_has_ended()) return;
    if (options_.launch_records && !flushing_thread_) start_flushing();
    if (options_.sample_interval > 0 && !start_sampler(context.device)) return;  // later work tries again
    prepared_.insert(&context);
    last_prepared_.store(&context, std::memory_order_release);
  }

  // Returns false if it cannot start yet, as during a capture.
  bool start_sampler(const Device& device) KPROF_REQUIRES(preparing_) {
    const auto known = samplers_.find(device.index);
    if (known != samplers_.end() && !known->second->awaits_start()) return true;
    const auto permit = std::make_shared<const Captures::Permit>(captures_);
    if (!*permit) return false;
    bool too_early = false;
    try {
      const auto sampler = known != samplers_.end()
                               ? known->second
                               : std::make_shared<CurveSampler>(device.index, options_.sample_interval,
                                                                recorder_, captures_, shared_);
      samplers_[device.index] = sampler;
      too_early = !sampler->start(device, permit);
      trace_->enable();
    } catch (const std::exception& error) {
      recorder_.diagnose(error);
    }
    return !too_early;
  }

  // CUPTI may register exit handlers at its first flush. If the thread made that flush, the program could
  // exit before kprof's own handler had been registered again.
  void start_flushing() KPROF_REQUIRES(preparing_) {
    const base::BlockedSignals blocked;
    recorder_.attempt([&] { flush_unless_capturing(); });
    try {
      flushing_thread_.emplace("kprof-trace", flush_period, [this] {
        collect([&] { shared_.with([](ActivityMatcher& matcher, TraceWriter&) { matcher.tick(); }); });
      });
    } catch (const std::exception& error) {
      recorder_.diagnose(error);
    }
  }

  std::vector<std::shared_ptr<CurveSampler>> samplers() {
    const base::Lock lock(preparing_);
    std::vector<std::shared_ptr<CurveSampler>> all;
    for (const auto& [device, sampler] : samplers_) all.push_back(sampler);
    return all;
  }

  void flush_unless_capturing() {
    const Captures::Permit permit(captures_);
    const base::Lock lock(collecting_);
    if (permit && live()) trace_->flush();
  }

  // Writes what is ready, with no wait for the GPU. `between` runs after the flush and before the writing.
  template <class Step>
  void collect(Step between) {
    recorder_.attempt([&] {
      if (cupti_has_ended()) return write_everything();
      flush_unless_capturing();
      between();
      shared_.with([](ActivityMatcher& matcher, TraceWriter&) { matcher.write_ready(); });
    });
    shared_.count_unread();
  }

  // After CUPTI's fatal error no more records can come, so nothing waits for them.
  void write_everything() {
    DrainResult drained;
    drained.last = true;
    shared_.with([&](ActivityMatcher& matcher, TraceWriter&) { matcher.write_drained(drained); });
  }

  // Waits for one context, or with none for all that have work, and writes that work.
  void write_drained(Context* only) {
    // If another thread launches after the wait, CUPTI holds that buffer back, with the earlier records in
    // it.
    constexpr int most_attempts = 3;
    const Captures::Permit permit(captures_);
    bool all_written = !permit;
    for (int count = 0; count < most_attempts && !all_written && !cupti_has_ended(); ++count) {
      recorder_.attempt([&] {
        DrainResult drained = wait_for_gpu(only);
        const std::uint64_t lent = trace_->loans().lent;
        // The records of a faulted context never complete.
        trace_->flush(drained.faulted);
        drained.all_delivered = trace_->loans().returned >= lent;
        catch_up_with_samples(most_sample_waits);
        all_written = shared_.with(
            [&](ActivityMatcher& matcher, TraceWriter&) { return matcher.write_drained(drained); });
      });
    }
    if (cupti_has_ended()) write_everything();
    shared_.with([](ActivityMatcher& matcher, TraceWriter&) { matcher.write_ready(); });
    report_shortcomings();
  }

  // A resource callback may neither wait nor flush. The engine has waited, and the next flush gets the
  // records.
  void note_drained(const Context& context) {
    shared_.with([&](ActivityMatcher& matcher, TraceWriter&) { matcher.note_idle(context); });
    for (const auto& sampler : samplers()) sampler->wait_for_sample();
  }

  DrainResult wait_for_gpu(Context* only) {
    DrainResult drained;
    const auto busy = shared_.with([&](ActivityMatcher& matcher, TraceWriter&) {
      drained.since = matcher.clock();
      return matcher.busy_contexts();
    });
    for (Context* context : busy) {
      if (only != nullptr ? context != only : context->ended.load()) continue;
      try {
        const nvidia::ScopedContext scope(context->handle);
        nvidia::synchronise();
      } catch (const nvidia::Trouble& trouble) {
        recorder_.diagnose(trouble);
        if (trouble.diagnostic().code != "kernel_fault") {
          drained.failed = true;
          continue;
        }
        drained.faulted = true;
        shared_.with([&](ActivityMatcher& matcher, TraceWriter&) { matcher.note_fault(*context); });
      }
      drained.idle.push_back(context);
    }
    return drained;
  }

  // Drains the samplers until they cover the traced work. The sample that holds its end may not be complete
  // yet, and `waits` is how many intervals to give it.
  void catch_up_with_samples(int waits) {
    const auto all = samplers();
    while (!all.empty()) {
      for (const auto& sampler : all) sampler->drain();
      if (!shared_.with([](ActivityMatcher& matcher, TraceWriter&) { return matcher.awaits_samples(); }))
        return;
      if (waits-- == 0) return;
      all.front()->wait_for_sample();
    }
  }

  Recorder& recorder_;
  Captures& captures_;
  const TraceOptions options_;
  const std::uint32_t forks_ = base::fork_count();
  std::atomic<bool> finished_{false};
  std::atomic<int> calls_under_way_{0};    // between `before` and `after`
  std::atomic<bool> has_new_work_{false};  // since the program last waited
  SharedTrace shared_;
  FlushPace pace_;

  base::Mutex control_{
      base::Rank::trace_control};  // held while waiting for the GPU, so a launch must never ask for it
  base::Mutex collecting_{base::Rank::trace_flush};  // keeps trace_ alive for a flush without control_
  std::optional<nvidia::ActivityTrace> trace_;

  base::Mutex preparing_{base::Rank::trace_set_up};
  std::atomic<const Context*> last_prepared_{nullptr};
  std::set<const Context*> prepared_ KPROF_GUARDED_BY(preparing_);
  std::map<int, std::shared_ptr<CurveSampler>> samplers_ KPROF_GUARDED_BY(preparing_);
  std::optional<base::PeriodicThread> flushing_thread_ KPROF_GUARDED_BY(preparing_);
};

}  // namespace

std::shared_ptr<Collector> make_trace_collector(Recorder& recorder, Captures& captures,
                                                TraceOptions options) {
  // A forked child has the collector's memory but not its threads, and could never join them.
  return {new TraceCollector(recorder, captures, std::move(options)), [](TraceCollector* collector) {
            if (!collector->forked()) delete collector;
          }};
}

}  // namespace kprof::collect
