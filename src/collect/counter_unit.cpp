#include "collect/counter_unit.hpp"

#include "nvidia/profiler_support.hpp"

namespace kprof::collect {
namespace {

// After a kernel has faulted every wait fails, and the profiler should be disabled all the same.
void drain_quietly(Recorder& recorder) {
  try {
    nvidia::synchronise();
  } catch (const nvidia::Trouble& trouble) {
    recorder.diagnose(trouble);
  }
}

}  // namespace

const CounterUnit::Metrics& CounterUnit::metrics(Context& context) {
  if (mistake_) std::rethrow_exception(mistake_);
  if (metrics_) return *metrics_;

  const nvidia::ScopedContext current(context.handle);
  Device device = context.device;
  nvidia::initialise_profiler();
  nvidia::require_support(device.index, nvidia::CounterApi::range_profiler);
  device.chip = nvidia::chip_name(device.index);
  recorder_.add_device(device);
  const nvidia::Bytes availability = nvidia::counter_availability(context.handle);

  Metrics found;
  try {
    found.resolved = metrics::resolve(set_, device.chip, availability);
  } catch (const nvidia::Trouble&) {
    throw;
  } catch (const Error&) {
    mistake_ = std::current_exception();  // asking again would only cost time
    throw;
  }
  const metrics::Resolved& resolved = *found.resolved;
  recorder_.add_metrics(device.index, found.resolved);
  found.all = std::make_shared<Reader>(resolved.all, resolved.derived, time_name_);
  if (resolved.one_pass)
    found.one_pass = std::make_shared<Reader>(resolved.one_pass, resolved.derived, time_name_);
  return metrics_.emplace(std::move(found));
}

bool CounterUnit::rewind() {
  try {
    if (rewinds_) profiler_->rewind();
  } catch (const nvidia::Trouble& trouble) {
    rewinds_ = false;
    recorder_.diagnose({"no_rewind",
                        "CUPTI would not start over on a live profiler: " + trouble.diagnostic().message,
                        "Nothing is lost: kprof enables it anew each time, which is slower."});
  }
  return rewinds_;
}

nvidia::RangeProfiler& CounterUnit::ready(Context& context, const Reader& reader, nvidia::RangeMode mode,
                                          std::size_t capacity,
                                          std::optional<nvidia::ReplayPosition> resume) {
  nvidia::RangeProfiler::Setup setup{context.handle, reader.config(), mode, capacity};
  const bool fits = profiler_ && !resume && profiler_->setup() == setup;
  if (fits && (profiler_->spent() ? rewind() : profiler_->fresh())) return *profiler_;
  disable();
  holder_ = &context;
  return profiler_.emplace(std::move(setup), std::move(resume));
}

void CounterUnit::try_out(Context& context, const Reader& reader, nvidia::RangeMode mode,
                          std::size_t capacity) {
  try {
    nvidia::RangeProfiler& trial = ready(context, reader, mode, capacity);
    trial.start();
    if (mode != nvidia::RangeMode::kernel_replay) {
      trial.push("trial");
      trial.pop();
    }
    if (trial.stop()) trial.decode();
  } catch (...) {
    disable();
    throw;
  }
}

void CounterUnit::disable() noexcept {
  // The second try is for a failure that passes: a profiler left enabled would block every later one.
  for (int tries = 0; tries < 2 && profiler_; ++tries) {
    try {
      const nvidia::ScopedContext current(holder_->handle);
      if (profiler_->pushed() && !holder_->dying) drain_quietly(recorder_);
      profiler_->disable();
      profiler_.reset();
    } catch (const std::exception& error) {
      recorder_.diagnose(error);
    }
  }
  abandon();
}

void CounterUnit::abandon() noexcept {
  if (profiler_) profiler_->abandon();
  profiler_.reset();
}

}  // namespace kprof::collect
