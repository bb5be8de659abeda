#include "collect/core/outcome.hpp"

#include <algorithm>
#include <array>

#include "base/text/strings.hpp"
#include "nvidia/trouble.hpp"

namespace kprof::collect {
namespace {

// A cause outranks its effects: a failed launch also leaves a range empty and its counters short.
auto gravity(Status status) {
  constexpr std::array<Status, 7> mildest_first{Status::ok,           Status::incomplete, Status::suspect,
                                                Status::empty,        Status::unstable,   Status::unavailable,
                                                Status::launch_failed};
  return std::find(mildest_first.begin(), mildest_first.end(), status) - mildest_first.begin();
}

}  // namespace

void Outcome::worsen(Outcome other) {
  if (gravity(other.status) > gravity(status)) *this = std::move(other);
}

void Outcome::apply(Record::Data& record) const {
  // A range that was cut short may not have reached its work yet, so it is not called empty.
  if (status == Status::empty && record.status == Status::incomplete) return;
  if (gravity(status) > gravity(record.status)) record.set_status(status, reason);
}

Outcome nothing_selected(std::uint64_t launches) {
  if (launches == 0) return {Status::empty, "no kernel was launched in it"};
  return {Status::empty, "0 of " + text::counted(launches, "launch", "launches") + " in it were selected"};
}

void add_shortfall(Record::Data& record, const std::string& reason) {
  if (!record.usable()) return;
  const std::string earlier = record.detail ? record.detail->reason : "";
  if (text::contains(earlier, reason)) return;
  record.set_status(Status::incomplete, earlier.empty() ? reason : earlier + "; " + reason);
}

Outcome outcome_of(const std::exception& error, Recorder& recorder) {
  Diagnostic diagnostic = nvidia::diagnose(error);
  recorder.diagnose(diagnostic);
  return {diagnostic.code == "kernel_fault" ? Status::launch_failed : Status::unavailable,
          std::move(diagnostic.message)};
}

}  // namespace kprof::collect
