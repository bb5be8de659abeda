#include "collect/counters/batch.hpp"

#include <algorithm>
#include <utility>

#include "base/text/strings.hpp"

namespace kprof::collect {

void Batch::open(std::shared_ptr<BoundRange> range) {
  for (const MemberPointer& other : open_) {
    const std::uint64_t thread = other->range->thread;
    if (thread != range->thread && thread != 0 && range->thread != 0)
      other->range->shared = range->shared = true;
  }
  signature_ = text::stable_hash(range->subject->name, text::mix_hash(signature_, 1));
  open_.push_back(
      std::make_shared<Member>(Member{std::move(range), opened_++, {}, true, CounterSum(method_.reader)}));
  unread_.emplace_back(Opened{open_.back()});
}

std::vector<Batch::MemberPointer>::const_iterator Batch::find_open(const BoundRange& range) const {
  const auto found = std::find_if(open_.rbegin(), open_.rend(),
                                  [&](const MemberPointer& open) { return open->range.get() == &range; });
  return found != open_.rend() ? std::prev(found.base()) : open_.end();
}

bool Batch::is_open(const BoundRange& range) const { return find_open(range) != open_.end(); }

Batch::MemberPointer Batch::take_out(const BoundRange& range) {
  const auto found = find_open(range);
  MemberPointer member = *found;
  open_.erase(found);
  unread_.emplace_back(Closed{member});
  return member;
}

void Batch::close(const BoundRange& range) {
  const MemberPointer member = take_out(range);
  signature_ = text::mix_hash(signature_, 2 + member->opening_order);
  member->has_record = !range.discarded;
  if (member->has_record) closed_.push_back(member);
}

void Batch::forget(const BoundRange& range) { take_out(range)->has_record = false; }

const BoundRange& Batch::keep_only_outer() {
  while (open_.size() > 1) forget(*open_.back()->range);
  for (const MemberPointer& member : closed_)
    member->has_record = member->opening_order < open_.front()->opening_order;
  closed_.erase(std::remove_if(closed_.begin(), closed_.end(),
                               [](const MemberPointer& member) { return !member->has_record; }),
                closed_.end());
  return *open_.front()->range;
}

void Batch::add_segment(const Workload& workload) {
  signature_ = text::mix_hash(signature_, workload.signature);
  if (!workload.idle() || workload.failures != 0) {
    for (const MemberPointer& member : open_) member->workload.add(workload);
  }
  unread_.emplace_back(Segment{workload.warps, workload.idle()});
  ++segments_;
}

void Batch::read_segment(const Segment& segment, const nvidia::Bytes& image, std::optional<std::size_t> row) {
  if (summing_.empty()) return;
  CounterValues counts{{}, {Status::suspect, "CUPTI returned no counts for part of it"}};
  if (row) counts = method_.reader->read(image, *row, segment.expected_warps);
  // A gap between two ranges may well have no counts.
  if (segment.idle && counts.outcome.status != Status::ok) return;
  if (row) summing_.back()->own.add(counts, image, *row);
  if (!row) summing_.back()->own.worsen(counts.outcome);
}

CounterSum Batch::end_sum(const MemberPointer& member) {
  const auto at = std::prev(std::find(summing_.rbegin(), summing_.rend(), member).base());
  if (at != summing_.begin()) (*std::prev(at))->own.add(member->own);
  CounterSum whole = std::move(member->own);
  for (auto later = std::next(at); later != summing_.end(); ++later) whole.add((*later)->own);
  summing_.erase(at);
  return whole;
}

void Batch::read_image(const nvidia::Bytes& image, Recorder& recorder, CounterHealth& health) {
  // Rows are found by name, so that a row that CUPTI drops or adds cannot shift the others.
  const std::vector<std::string> names = nvidia::range_names(image);
  std::size_t segments_read = 0;
  for (const auto& step : unread_) {
    if (const auto* opened = std::get_if<Opened>(&step)) {
      summing_.push_back(opened->member);
    } else if (const auto* segment = std::get_if<Segment>(&step)) {
      const auto found = std::find(names.begin(), names.end(), std::to_string(segments_read++));
      read_segment(*segment, image,
                   found == names.end() ? std::nullopt : std::optional<std::size_t>(found - names.begin()));
    } else {
      const MemberPointer& member = std::get<Closed>(step).member;
      CounterSum whole = end_sum(member);
      if (!member->has_record) continue;
      CounterValues counts = whole.finish(recorder);
      const auto saw_warps = method_.reader->saw_warps(counts.values);
      if (saw_warps && !member->workload.kernels.counts().empty()) health.note_record(*saw_warps);
      closed_.pop_front();
      member->range->sink->add(record_of(*member, std::move(counts), method_.reader->config()->passes()));
    }
  }
  for (const MemberPointer& member : summing_) member->own.detach();
  unread_.clear();
  segments_ = 0;
}

Record::Data Batch::record_of(const Member& member, CounterValues counts, int passes) const {
  const Workload& workload = member.workload;
  model::Detail detail;
  detail.kernels = workload.kernels.counts();
  detail.launches = workload.launches + workload.failures;
  detail.selected_launches = workload.launches;
  Record::Data record = member.range->start_record(std::move(detail));
  record.passes = static_cast<std::uint16_t>(passes);
  record.replay = method_.replay;

  Outcome& outcome = counts.outcome;
  outcome.worsen(method_.shortfall);
  if (workload.failures != 0) {
    outcome.worsen(
        {Status::launch_failed, text::counted(workload.failures, "launch", "launches") + " in it failed"});
  }
  if (workload.idle()) {
    outcome.worsen({Status::empty, "no GPU work was launched in it"});
  } else {
    record.values = std::move(counts.values);
    if (counts.summed) record.mark(Mark::summed);
  }
  outcome.apply(record);
  return record;
}

std::vector<Record::Data> Batch::without_values(const Outcome& outcome, int passes) const {
  std::vector<Record::Data> records;
  for (const MemberPointer& member : closed_) records.push_back(record_of(*member, {{}, outcome}, passes));
  return records;
}

std::vector<std::shared_ptr<BoundRange>> Batch::give_up(const Outcome& outcome, int passes) {
  for (const MemberPointer& member : std::exchange(closed_, {}))
    member->range->sink->add(record_of(*member, {{}, outcome}, passes));
  std::vector<std::shared_ptr<BoundRange>> still_open;
  for (const MemberPointer& member : std::exchange(open_, {})) still_open.push_back(member->range);
  return still_open;
}

}  // namespace kprof::collect
