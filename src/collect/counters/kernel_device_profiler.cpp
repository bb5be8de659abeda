#include "collect/counters/kernel_device_profiler.hpp"

#include <thread>

#include "analyze/occupancy/launch_facts.hpp"
#include "base/scope_exit.hpp"
#include "base/text/strings.hpp"
#include "nvidia/libraries.hpp"
#include "nvidia/lifetime.hpp"

namespace kprof::collect {
namespace {

const std::string& name_of(const Work& work) {
  static const auto* const graph = new std::string("graph");
  return work.kernel ? work.kernel->function : *graph;
}

std::shared_ptr<model::Subject> subject_of(const Work& work,
                                           const std::optional<nvidia::KernelAttributes>& attributes) {
  const nvidia::WorkCall& call = work.call;
  auto subject = std::make_shared<model::Subject>();
  *subject = {name_of(work), *work.path, {}, work.kernel, call.grid, call.block, {}};
  if (!work.kernel || !call.shape_known) return subject;

  analyze::LaunchConfig launch;
  launch.grid = call.grid;
  launch.block = call.block;
  launch.cluster = call.cluster;
  launch.dynamic_shared_memory = static_cast<int>(call.dynamic_shared_memory);
  if (attributes) {
    launch.registers_per_thread = attributes->registers_per_thread;
    launch.static_shared_memory = attributes->static_shared_memory;
    if (call.cluster.size() == 0) launch.cluster = attributes->required_cluster;
  }
  subject->facts = analyze::launch_facts(work.context->device, launch);
  return subject;
}

}  // namespace

std::unique_lock<std::mutex> KernelLane::lock_between_launches() {
  std::unique_lock lock(mutex_);
  solo_ended_.wait(lock, [&] { return !solo_; });
  return lock;
}

void KernelLane::end_solo() {
  solo_.reset();
  solo_ended_.notify_all();
}

void KernelLane::check(Context& context) {
  const auto lock = lock_between_launches();
  unit_.metrics(context);
}

void KernelLane::try_out(Context& context) {
  const auto lock = lock_between_launches();
  if (context.ended) return;
  const Boundary boundary(services_, context, "the first launch");
  for (;;) {
    start_counting(context);
    try {
      return stop_counting();
    } catch (const nvidia::Trouble& trouble) {
      unit_.disable();
      if (trouble.diagnostic().code != "call_failed" || !do_without_push(trouble.diagnostic().message)) throw;
    }
  }
}

// Returns false if that is no way out.
bool KernelLane::do_without_push(const std::string& cause) {
  constexpr int cupti_13 = 130000;
  if (mode_ != nvidia::RangeMode::kernel_replay || has_had_rows_ || nvidia::cupti_version() < cupti_13)
    return false;
  mode_ = nvidia::RangeMode::kernel_replay_without_push;
  services_.recorder.diagnose({"push_unusable",
                               "CUPTI would not profile a launch inside a pushed range: " + cause,
                               "kprof goes on without the Push, which CUPTI 13 does not need."});
  return true;
}

// If it throws, the profiler is disabled.
void KernelLane::start_counting(Context& context) {
  bool is_pushing = false;
  try {
    reader_ = unit_.metrics(context).all;
    unit_.ready(context, *reader_, mode_, capacity_);
    unit_.start();
    is_pushing = mode_ == nvidia::RangeMode::kernel_replay;
    if (is_pushing) unit_.profiler().push("launch");
  } catch (const nvidia::Trouble& trouble) {
    unit_.disable();
    if (!is_pushing || has_had_rows_ || trouble.diagnostic().code != "call_failed") throw;
    if (do_without_push(trouble.diagnostic().message)) return start_counting(context);
    services_.health.fail(trouble.diagnostic());
    throw;
  }
}

void KernelLane::stop_counting() {
  nvidia::RangeProfiler& profiler = unit_.profiler();
  if (profiler.pushed()) profiler.pop();
  profiler.stop();
  profiler.decode();
}

void KernelLane::before(Work& work) {
  auto lock = lock_between_launches();
  if (work.context->ended || (!work.kernel && graphs_may_not_run_)) return;
  try {
    if (work.call.multi_device) {
      throw nvidia::Trouble({"multi_device_launch", "CUPTI cannot profile a launch that spans several GPUs",
                             "Launch the kernel on each GPU with cudaLaunchCooperativeKernel."});
    }
    solo_.emplace(services_, work, name_of(work));
    start_counting(*work.context);
    work.alone = true;
    awaits_exit_ = true;
  } catch (const std::exception& error) {
    end_solo();
    record(work, true, {{}, verdict_of(error, services_.recorder)}, std::nullopt);
  }
  lock.unlock();
  if (nvidia::fatal_error() != nullptr) interrupt();  // it may have come too early to find this launch
}

void KernelLane::interrupt() {
  // Blocking could wait for a thread in `after`, and so for CUPTI, which is waiting for this callback.
  std::unique_lock lock(mutex_, std::defer_lock);
  while (awaits_exit_ && !lock.try_lock()) std::this_thread::yield();
  if (!lock || !awaits_exit_.exchange(false)) return;
  const Work work = solo_->work;
  unit_.abandon();
  end_solo();
  record(work, true, {{}, replay_failed(work, Status::unavailable, nvidia::fatal_error()->message)},
         std::nullopt);
}

void KernelLane::after(Work& work, bool succeeded) {
  progress_.advance();
  if (!work.alone) return;
  const std::lock_guard lock(mutex_);
  if (!awaits_exit_.exchange(false)) return;
  const base::ScopeExit reopen([this] { end_solo(); });

  const auto attributes = succeeded ? attributes_of(work) : std::nullopt;
  const bool clustered =
      work.call.cluster.size() != 0 || !attributes || attributes->required_cluster.size() != 0;
  Reading reading;
  try {
    reading = read_launch(work, succeeded, expected_warps(work, clustered));
  } catch (const std::exception& error) {
    reading.verdict = verdict_of(error, services_.recorder);
    if (succeeded && reading.verdict.status == Status::unavailable && !unit_.profiler().spent())
      reading.verdict = replay_failed(work, Status::unavailable, reading.verdict.reason);
    unit_.disable();
  }
  if (!succeeded) reading.verdict = {Status::launch_failed, "CUDA refused the launch"};
  if (work.kernel && !attributes) {
    reading.verdict.worsen(
        {Status::incomplete, "the driver did not give its registers and static shared memory"});
  }
  record(work, succeeded, std::move(reading), attributes);
}

std::optional<nvidia::KernelAttributes> KernelLane::attributes_of(const Work& work) {
  try {
    if (work.kernel) return nvidia::kernel_attributes(work.call.function, work.context->device.index);
  } catch (const nvidia::Trouble& trouble) {
    services_.recorder.diagnose(trouble);
  }
  return std::nullopt;
}

// CUPTI runs the kernel itself when it replays, and does not say whether it got that far.
Verdict KernelLane::replay_failed(const Work& work, Status status, const std::string& cause) {
  services_.recorder.diagnose(
      {"replay_failed",
       "CUPTI's replay of " + text::quote(name_of(work)) + " failed, so it may not have run: " + cause,
       "Do not trust this run's results. Replay needs room for a copy of device memory: free some, or use "
       "ranges mode."});
  return {status, "its replay failed, so it may not have run: " + cause};
}

Reading KernelLane::read_launch(const Work& work, bool succeeded, double expected_warps) {
  nvidia::synchronise();  // tells a kernel's fault from CUPTI's
  stop_counting();
  if (!succeeded) return {};

  const nvidia::Bytes& image = unit_.profiler().image();
  const std::size_t rows = nvidia::range_names(image).size();
  has_had_rows_ = has_had_rows_ || rows != 0;
  if (!work.kernel) return read_graph(work, rows);

  Reading reading;
  if (rows == 1) {
    reading = reader_->read(image, 0, expected_warps);
    add_to_ranges(work, reading, 0);
  } else {
    const Diagnostic mismatch{
        "range_mismatch",
        "CUPTI returned " + text::counted(rows, "range") + " for one launch of " +
            text::quote(name_of(work)) +
            (rows == 0 ? ", which may not have run if its replay failed" : ", so none can be trusted"),
        "Measure it inside a range, in ranges mode."};
    services_.recorder.diagnose(mismatch);
    reading.verdict = {Status::suspect, mismatch.message};
    do_without_push("it returned no counts for the first launch");
  }
  if (const auto saw_warps = reader_->saw_warps(reading.values)) services_.health.note_record(*saw_warps);
  return reading;
}

// A graph's launch gives one range for each of its kernels, and no way to tell which is which.
Reading KernelLane::read_graph(const Work& work, std::size_t rows) {
  if (rows == 0 && !services_.captures.may_have_kernels(work.call.graph))
    return {{}, {Status::empty, "the graph has no kernel"}};
  if (rows == 0) {
    graphs_may_not_run_ = true;
    const Diagnostic doubt{
        "graph_not_run", "CUPTI returned no counts for a graph's launch, so the graph may not have run",
        "Do not trust this run's results. No more graphs are profiled; measure them in ranges mode."};
    services_.recorder.diagnose(doubt);
    return {{}, {Status::suspect, doubt.message}};
  }
  const nvidia::Bytes& image = unit_.profiler().image();
  Total total(reader_);
  for (std::size_t row = 0; row < rows; ++row) {
    const Reading node = reader_->read(image, row);
    total.add(node, image, row);
    add_to_ranges(work, node, row);
  }
  if (rows == capacity_) {
    total.worsen({Status::incomplete, "the graph filled the counter image, so only its first " +
                                          std::to_string(rows) + " kernels were counted"});
  }
  return total.finish(services_.recorder);
}

void KernelLane::add_to_ranges(const Work& work, const Reading& reading, std::size_t row) {
  for (const auto& range : work.ranges) {
    const auto found = sums_.find(range.get());
    if (found == sums_.end()) continue;
    std::optional<Total>& total = found->second.total;
    if (!total) total.emplace(reader_);
    total->add(reading, unit_.profiler().image(), row);
    total->detach();
  }
}

void KernelLane::record(const Work& work, bool succeeded, Reading reading,
                        const std::optional<nvidia::KernelAttributes>& attributes) {
  const Verdict& verdict = reading.verdict;
  for (const auto& range : work.ranges) {
    const auto found = sums_.find(range.get());
    if (found == sums_.end()) continue;
    found->second.workload.add(work, succeeded, 0);
    if (verdict.status == Status::ok || verdict.status == Status::empty) continue;
    found->second.verdict.worsen(
        {verdict.status, "launch " + std::to_string(work.id) + " in it: " + verdict.reason});
  }

  Record::Data launch;
  launch.subject = subject_of(work, attributes);
  launch.kind = work.call.kind;
  launch.launch_id = work.id;
  launch.occurrence = work.occurrence;
  launch.stream = work.stream;
  launch.device = static_cast<std::int16_t>(work.context->device.index);
  if (reading.values.size() != 0) {
    launch.passes = static_cast<std::uint16_t>(reader_->config()->passes());
    launch.replay = Replay::kernel;
  }
  if (reading.summed) launch.mark(Mark::summed);
  launch.values = std::move(reading.values);
  verdict.apply(launch);
  work.sink->add(std::move(launch));
}

void KernelLane::open(const std::shared_ptr<BoundRange>& range) {
  const std::lock_guard lock(mutex_);
  sums_.try_emplace(range.get());
}

void KernelLane::close(const BoundRange& range) {
  const auto lock = lock_between_launches();
  const auto entry = sums_.extract(&range);
  if (entry.empty() || range.discarded) return;
  Sum& sum = entry.mapped();

  model::Detail detail;
  detail.kernels = sum.workload.kernels.counts();
  detail.selected_launches = sum.workload.launches;
  Record::Data total = range.start_record(std::move(detail));
  if (sum.total) {
    Reading reading = sum.total->finish(services_.recorder);
    total.values = std::move(reading.values);
    total.passes = static_cast<std::uint16_t>(reader_->config()->passes());
    total.replay = Replay::kernel;
    if (reading.summed) total.mark(Mark::summed);
    sum.verdict.worsen(reading.verdict);
  } else if (sum.verdict.status == Status::ok) {
    sum.verdict = {Status::empty, range.launches == 0
                                      ? "no kernel was launched in it"
                                      : "0 of " + text::counted(range.launches, "launch", "launches") +
                                            " in it were selected"};
  }
  sum.verdict.apply(total);
  range.sink->add(std::move(total));
}

void KernelLane::release(Context* context) {
  progress_.clear();
  const auto lock = lock_between_launches();
  if (context != nullptr && unit_.holder() != context) return;
  if (const Captures::Pass pass(services_.captures); pass) unit_.disable();
  unit_.abandon();
}

}  // namespace kprof::collect
