#include "collect/batch.hpp"

#include <algorithm>

#include "text/strings.hpp"

namespace kprof::collect {

void Batch::open(std::shared_ptr<BoundRange> range) {
  for (const Interval& other : intervals_) {
    const std::uint64_t thread = other.range->thread;
    if (!other.end && thread != range->thread && thread != 0 && range->thread != 0)
      other.range->shared = range->shared = true;
  }
  signature_ = text::stable_hash(range->subject->name, text::mix_hash(signature_, 1));
  intervals_.push_back({std::move(range), segments_.size(), std::nullopt, 0, {}, Total(terms_.reader)});
}

void Batch::close(const BoundRange& range) {
  for (Interval& interval : intervals_) {
    if (interval.range.get() != &range) continue;
    interval.end = segments_.size();
    interval.closing_order = closings_++;
    signature_ = text::mix_hash(signature_, 2 + interval.first);
  }
}

void Batch::add_segment(Workload workload) {
  signature_ = text::mix_hash(signature_, workload.signature);
  for (Interval& interval : intervals_) {
    if (!interval.end) interval.workload.add(workload);
  }
  segments_.push_back(std::move(workload));
}

void Batch::forget(const BoundRange& range) {
  intervals_.erase(std::remove_if(intervals_.begin(), intervals_.end(),
                                  [&](const Interval& interval) { return interval.range.get() == &range; }),
                   intervals_.end());
}

void Batch::forget_closed() {
  intervals_.erase(std::remove_if(intervals_.begin(), intervals_.end(),
                                  [](const Interval& interval) { return interval.end; }),
                   intervals_.end());
}

const BoundRange& Batch::keep_only_outer() {
  const auto outer =
      std::find_if(intervals_.begin(), intervals_.end(), [](const Interval& i) { return !i.end; });
  intervals_.erase(outer + 1, intervals_.end());
  return *intervals_.back().range;
}

bool Batch::holds(const BoundRange& range) const {
  return std::any_of(intervals_.rbegin(), intervals_.rend(),
                     [&](const Interval& interval) { return interval.range.get() == &range; });
}

std::size_t Batch::open_count() const {
  return static_cast<std::size_t>(std::count_if(intervals_.begin(), intervals_.end(),
                                                [](const Interval& interval) { return !interval.end; }));
}

void Batch::add_to_totals(std::size_t segment, const nvidia::Bytes& image, std::optional<std::size_t> row) {
  const Workload& workload = segments_[segment];
  Reading reading{{}, {Status::suspect, "CUPTI returned no counts for part of it"}};
  if (row) reading = terms_.reader->read(image, *row, workload.warps);
  // A gap between two ranges may well have no counts.
  if (workload.idle() && reading.verdict.status != Status::ok) return;

  for (Interval& interval : intervals_) {
    if (segment < interval.first || segment >= interval.end.value_or(capacity)) continue;
    if (!row) {
      interval.total.worsen(reading.verdict);
    } else if (interval.total.parts() == 0 && interval.end == segment + 1) {
      interval.total.add_only(reading);
    } else {
      interval.total.add(reading, image, *row);
    }
  }
}

void Batch::settle(const nvidia::Bytes& image, Recorder& recorder) {
  // By name, so that a row that CUPTI drops or adds cannot shift the others.
  const std::vector<std::string> names = nvidia::range_names(image);
  for (std::size_t segment = 0; segment < segments_.size(); ++segment) {
    const auto found = std::find(names.begin(), names.end(), segment_name(segment));
    add_to_totals(segment, image,
                  found == names.end() ? std::nullopt : std::optional<std::size_t>(found - names.begin()));
  }
  for (const std::size_t index : closed_in_order()) {
    Interval& interval = intervals_[index];
    interval.range->sink->add(
        record_of(interval, interval.total.finish(recorder), terms_.reader->config()->passes()));
  }
  forget_closed();
  segments_.clear();
  for (Interval& interval : intervals_) interval.first = 0;
}

std::vector<std::size_t> Batch::closed_in_order() const {
  std::vector<std::size_t> closed;
  for (std::size_t i = 0; i < intervals_.size(); ++i) {
    if (intervals_[i].end && !intervals_[i].range->discarded) closed.push_back(i);
  }
  std::sort(closed.begin(), closed.end(),
            [&](auto a, auto b) { return intervals_[a].closing_order < intervals_[b].closing_order; });
  return closed;
}

Record::Data Batch::record_of(const Interval& interval, Reading reading, int passes) const {
  const Workload& workload = interval.workload;
  report::Detail detail;
  detail.kernels = workload.kernels.counts();
  detail.launches = workload.launches + workload.failures;
  detail.selected_launches = workload.launches;
  Record::Data record = interval.range->start_record(std::move(detail));
  record.passes = static_cast<std::uint16_t>(passes);
  record.replay = terms_.replay;

  Verdict& verdict = reading.verdict;
  verdict.worsen(terms_.shortfall);
  if (workload.failures != 0) {
    verdict.worsen(
        {Status::launch_failed, text::counted(workload.failures, "launch", "launches") + " in it failed"});
  }
  if (workload.idle()) {
    verdict.worsen({Status::empty, "no GPU work was launched in it"});
  } else {
    record.values = std::move(reading.values);
    if (reading.summed) record.mark(Mark::summed);
  }
  verdict.apply(record);
  return record;
}

std::vector<Record::Data> Batch::without_values(const Verdict& verdict, int passes) const {
  std::vector<Record::Data> records;
  for (const std::size_t index : closed_in_order())
    records.push_back(record_of(intervals_[index], {{}, verdict}, passes));
  return records;
}

std::vector<std::shared_ptr<BoundRange>> Batch::give_up(const Verdict& verdict, int passes) {
  for (const std::size_t index : closed_in_order()) {
    intervals_[index].range->sink->add(record_of(intervals_[index], {{}, verdict}, passes));
  }
  forget_closed();
  std::vector<std::shared_ptr<BoundRange>> still_open;
  for (Interval& interval : intervals_) still_open.push_back(std::move(interval.range));
  intervals_.clear();
  return still_open;
}

}  // namespace kprof::collect
