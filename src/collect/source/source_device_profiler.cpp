#include "collect/source/source_device_profiler.hpp"

#include "base/text/settings.hpp"
#include "base/text/strings.hpp"
#include "nvidia/lifetime.hpp"

namespace kprof::collect {
namespace {

// A program whose grids never repeat would otherwise keep a profile for every launch.
constexpr std::size_t most_open_profiles = 1024;

}  // namespace

SourceDeviceProfiler::SourceDeviceProfiler(Services& services, const Options& options)
    : services_(services),
      facility_(options.counts_instructions ? Facility::sass_metrics : Facility::pc_sampling),
      launches_(services, options.cubins, {options.sample_interval, false}, options.counts_instructions) {}

// The launch may be part of the very work that a measurement is waiting for, so it does not wait for its
// turn.
void SourceDeviceProfiler::before(Work& work) {
  Arbiter::Turn turn = services_.arbiter.take(facility_, 0, {});
  const std::optional<SourceTotals> missed =
      turn ? launches_.begin_launch(work, std::move(turn))
           : launches_.miss_launch(work,
                                   {Status::unavailable, "Session::measure was running on another context"});
  if (missed) note_launch(work, true, *missed);
  if (nvidia::fatal_error() != nullptr) interrupt();  // it may have come too early to find this launch
}

void SourceDeviceProfiler::after(Work& work, bool succeeded) {
  if (work.alone) note_launch(work, succeeded, launches_.end_launch(work, succeeded));
}

void SourceDeviceProfiler::note_launch(const Work& work, bool succeeded, const SourceTotals& totals) {
  {
    const base::Lock lock(mutex_);
    for (const auto& range : work.ranges) {
      const auto found = sums_.find(range.get());
      if (found == sums_.end()) continue;
      found->second.workload.add(work, succeeded, 0);
      found->second.totals.add(totals);
    }
  }
  if (const auto failure = launches_.lasting_failure()) services_.health.fail(*failure);

  const bool is_full = launches_.with_profiles([&](KernelProfiles& profiles, const std::string& shortfall) {
    for (const KernelProfile* profile : profiles.take_doubled()) {
      if (!services_.recorder.journals()) break;
      Record::Data draft = record_of(*profile, shortfall);
      add_shortfall(draft, "the run did not finish, and any later launches are missing");
      services_.recorder.draft(std::move(draft));
    }
    return profiles.all().size() >= most_open_profiles;
  });
  if (is_full) flush();
}

Record::Data SourceDeviceProfiler::record_of(const KernelProfile& profile, const std::string& shortfall) {
  Record::Data record = profile.first_launch;
  model::Detail& detail = text::edit(record.detail);
  detail.launches = detail.selected_launches = profile.totals.launches();
  add_lines(record, profile.totals, {&profile}, services_.recorder);
  if (!shortfall.empty()) add_shortfall(record, shortfall);
  return record;
}

void SourceDeviceProfiler::hand_over() {
  launches_.with_profiles([&](KernelProfiles& profiles, const std::string& shortfall) {
    for (const KernelProfile& profile : profiles.take())
      services_.recorder.add(record_of(profile, shortfall));
  });
}

void SourceDeviceProfiler::flush() {
  launches_.turn_off();
  hand_over();
}

// With no context it is making way for a measurement, or else for the collector that replaces it.
void SourceDeviceProfiler::release(Context* context) {
  if (context == nullptr && !launches_.turn_off()) throw CaptureOpen();
  if (context != nullptr) launches_.release(*context);
  if (context != nullptr || services_.health.has_failed()) hand_over();
}

void SourceDeviceProfiler::open(const std::shared_ptr<BoundRange>& range) {
  const base::Lock lock(mutex_);
  sums_.try_emplace(range.get());
}

void SourceDeviceProfiler::close(const BoundRange& range) {
  const base::Lock lock(mutex_);
  const auto entry = sums_.extract(&range);
  if (entry.empty() || range.discarded) return;
  const Sum& sum = entry.mapped();

  model::Detail detail;
  detail.kernels = sum.workload.kernels.counts();
  detail.selected_launches = sum.workload.launches;
  Record::Data total = range.start_record(std::move(detail));
  sum.totals.apply(total);
  if (sum.totals.launches() == 0) nothing_selected(range.launches).apply(total);
  if (sum.totals.sampled_launches != 0 && sum.totals.samples == 0) add_shortfall(total, "it gave no samples");
  range.sink->add(std::move(total));
}

}  // namespace kprof::collect
