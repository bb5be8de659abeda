// What a range counts, and how it reaches the image.
#include <algorithm>
#include <cmath>
#include <utility>

#include "core/faults.hpp"
#include "cupti/range_session.hpp"

namespace sim {
namespace {

/// Before each operation in a user range, and before its end.
constexpr double kRangeGapNs = 1000;

}  // namespace

void RangeClock::run(const Operation& operation, const Stream& stream) {
  double& ready = ready_ns_[stream.id];
  const double start = (stream.is_legacy() ? end_ns_ : std::max(ready, floor_ns_)) + kRangeGapNs;
  ready = start + static_cast<double>(operation.duration_ns);
  busy_ns_ += std::max(0.0, ready - std::max(start, end_ns_));
  end_ns_ = std::max(end_ns_, ready);
  if (stream.is_legacy()) floor_ns_ = end_ns_;
}

double RangeClock::elapsed_ns() const { return end_ns_ + kRangeGapNs; }

void RangeSession::idled(uint64_t ns) {
  if (open_) open_->clock.wait(static_cast<double>(ns));
}

// CUPTI 12 records kernels only inside a Push. CUPTI 13 also does without one, at level 0.
bool RangeSession::records_kernels() const {
  if (names_.empty() ? has(Fault::cupti_12) : has(Fault::no_row_under_push)) return false;
  return names_.size() == level_;
}

bool RangeSession::loses(const Operation& operation) {
  if (!started_ || !automatic()) return false;
  if (operation.graph_id != 0 && has(Fault::graphs_do_not_run)) return true;
  replay_failed_ = operation.type == Operation::Type::kernel && has(Fault::replay_fails);
  return replay_failed_;
}

void RangeSession::ran(const Operation& operation, Stream& stream) {
  if (started_ && automatic()) {
    if (records_kernels() && operation.type != Operation::Type::copy) record_kernel(operation);
    return;
  }
  if (!open_) return;
  this_event().measured = true;
  open_->clock.run(operation, stream);
  if (has(Fault::lose_counts) && operation.type == Operation::Type::kernel && !open_->lost_a_kernel) {
    open_->lost_a_kernel = true;
  } else {
    open_->tally.add(operation);
  }
}

void RangeSession::record_kernel(const Operation& operation) {
  if (operation.graph_id != 0 && !replays_kernels())
    violation("auto range profiles graphs only with kernel replay");
  this_event().measured = true;
  wait_for(context_);
  Tally tally(formulas_);
  if (!has(Fault::lose_counts)) tally.add(operation);
  const auto duration = static_cast<double>(operation.duration_ns);
  if (has(Fault::extra_range)) keep(std::to_string(next_number_++), Tally(formulas_).finish(duration, 0));
  if (!has(Fault::missing_range)) keep(std::to_string(next_number_++), tally.finish(duration, duration));
}

void RangeSession::keep(std::string name, std::vector<Fraction> values) {
  if (++ranges_in_pass_ > settings_.maxRangesPerPass) {
    ++dropped_;
    return;
  }
  sightings_.push_back({std::move(name), pass_, std::move(values)});
}

// Each pass supplies its share of the metrics, so passes that differ give a mixture.
bool RangeSession::write(const Sighting& sighting, Image& image) const {
  Row* row = image.find_row(sighting.name);
  if (row == nullptr) row = image.add_row(sighting.name);
  if (row == nullptr) return false;
  if (row->passes_seen[sighting.pass]) {
    violation("range \"" + row->joined_name("/") + "\" is in the image already for this pass; " +
              "use each name once, and initialise the image before using it again");
  }
  row->passes_seen.set(sighting.pass);
  row->complete = row->passes_seen.count() == passes_ ? 1 : 0;
  for (size_t i = sighting.pass; i < sighting.values.size(); i += passes_) {
    row->values()[i] = collected_[i] ? sighting.values[i] : Fraction::count(NAN);
  }
  return true;
}

CUptiResult RangeSession::decode(size_t& dropped) {
  require_config();
  if (started_ && !replays_kernels()) return out_of_order("only kernel replay may decode before Stop");
  if (wait_for(context_) != CUDA_SUCCESS) return CUPTI_ERROR_UNKNOWN;
  if (std::exchange(replay_failed_, false)) return refuse(CUPTI_ERROR_OUT_OF_MEMORY);
  Image& target = image();
  for (const Sighting& sighting : sightings_) {
    if (!write(sighting, target)) ++dropped_;
  }
  sightings_.clear();
  dropped = replays_kernels() ? 0 : dropped_;  // kernel replay does not count them
  dropped_ = ranges_in_pass_ = 0;
  return CUPTI_SUCCESS;
}

}  // namespace sim
