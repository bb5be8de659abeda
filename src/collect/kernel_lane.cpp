#include "collect/kernel_lane.hpp"

#include "analyze/launch_facts.hpp"
#include "text/strings.hpp"

namespace kprof::collect {
namespace {

const std::string& name_of(const Work& work) {
  static const auto* const graph = new std::string("graph");
  return work.kernel ? work.kernel->function : *graph;
}

std::shared_ptr<report::Subject> subject_of(const Work& work,
                                            const std::optional<nvidia::KernelAttributes>& attributes) {
  const nvidia::WorkCall& call = work.call;
  auto subject = std::make_shared<report::Subject>();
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

nvidia::RangeProfiler& KernelLane::ready(Context& context) {
  reader_ = unit_.metrics(context).all;
  return unit_.ready(context, *reader_, nvidia::RangeMode::kernel_replay, capacity_);
}

void KernelLane::check(Context& context) {
  const std::lock_guard lock(mutex_);
  unit_.metrics(context);
}

void KernelLane::probe(Context& context) {
  const std::lock_guard lock(mutex_);
  const Boundary boundary(services_, context, "the first launch");
  unit_.try_out(context, *unit_.metrics(context).all, nvidia::RangeMode::kernel_replay, capacity_);
}

void KernelLane::before(Work& work) {
  std::unique_lock lock(mutex_);
  if (work.context->ended) return;
  try {
    if (work.call.multi_device) {
      throw nvidia::Trouble({"multi_device_launch", "CUPTI cannot profile a launch that spans several GPUs",
                             "Launch the kernel on each GPU with cudaLaunchCooperativeKernel."});
    }
    solo_.emplace(services_, *work.context, name_of(work));
    ready(*work.context).start();
    work.alone = true;
    lock.release();  // `after` unlocks it
  } catch (const std::exception& error) {
    const Verdict verdict = verdict_of(error, services_.recorder);
    if (solo_) unit_.disable();
    solo_.reset();
    record(work, true, {{}, verdict}, std::nullopt);
  }
}

void KernelLane::after(Work& work, bool succeeded) {
  if (!work.alone) return;
  const std::lock_guard lock(mutex_, std::adopt_lock);
  const std::unique_ptr<std::optional<Solo>, void (*)(std::optional<Solo>*)> reopen(
      &solo_, [](auto* solo) { solo->reset(); });

  const auto attributes = succeeded ? attributes_of(work) : std::nullopt;
  const bool clustered =
      work.call.cluster.size() != 0 || !attributes || attributes->required_cluster.size() != 0;
  Reading reading;
  try {
    reading = read_launch(work, succeeded, expected_warps(work, clustered));
  } catch (const std::exception& error) {
    reading.verdict = verdict_of(error, services_.recorder);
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

Reading KernelLane::read_launch(const Work& work, bool succeeded, double expected_warps) {
  nvidia::RangeProfiler& profiler = unit_.profiler();
  nvidia::synchronise();  // tells a kernel's fault from CUPTI's
  profiler.stop();
  const std::size_t dropped = profiler.decode();
  if (!succeeded) return {};
  const std::size_t rows = nvidia::range_names(profiler.image()).size();
  if (!work.kernel) return read_graph(work, rows, dropped);

  if (rows + dropped != 1 || rows != 1) {
    const Diagnostic mismatch{"range_mismatch",
                              "CUPTI returned " + text::counted(rows + dropped, "range") +
                                  " for one launch of " + text::quote(name_of(work)) +
                                  ", so none can be trusted",
                              "Measure it inside a range, in ranges mode."};
    services_.recorder.diagnose(mismatch);
    return {{}, {Status::suspect, mismatch.message}};
  }
  Reading reading = reader_->read(profiler.image(), 0, expected_warps);
  add_to_ranges(work, reading, 0);
  return reading;
}

// A graph's launch gives one range for each of its kernels, and no way to tell which is which.
Reading KernelLane::read_graph(const Work& work, std::size_t rows, std::size_t dropped) {
  if (rows == 0) return {{}, {Status::empty, "CUPTI found no kernel in the graph"}};
  const nvidia::Bytes& image = unit_.profiler().image();
  Total total(reader_);
  for (std::size_t row = 0; row < rows; ++row) {
    const Reading node = reader_->read(image, row);
    total.add(node, image, row);
    add_to_ranges(work, node, row);
  }
  if (dropped != 0) {
    total.worsen({Status::incomplete, "only the first " + std::to_string(rows) + " of the graph's " +
                                          std::to_string(rows + dropped) + " kernels were counted"});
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

void KernelLane::open(const BoundRange& range) {
  const std::lock_guard lock(mutex_);
  sums_.try_emplace(&range);
}

void KernelLane::close(const BoundRange& range) {
  const std::lock_guard lock(mutex_);
  const auto entry = sums_.extract(&range);
  if (entry.empty() || range.discarded) return;
  Sum& sum = entry.mapped();

  report::Detail detail;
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

void KernelLane::release(Context& context) {
  const std::lock_guard lock(mutex_);
  if (unit_.holder() != &context) return;
  if (const Captures::Pass pass(services_.captures); pass) unit_.disable();
  unit_.abandon();
}

}  // namespace kprof::collect
