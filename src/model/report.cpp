#include "kprof/report.hpp"

#include <algorithm>
#include <utility>

#include "kprof/version.h"
#include "model/model.hpp"

namespace kprof {
namespace {

// It is never destroyed, so the pointer need not own it, and a report can be moved while the program exits.
std::shared_ptr<const Report::Data> no_report() {
  static const auto* const empty = new Report();
  return {std::shared_ptr<void>(), &empty->data()};
}

}  // namespace

const Device* Report::Data::device_of(const Record::Data& record) const {
  const auto found = std::find_if(devices.begin(), devices.end(), [&](const Device& device) {
    return device.index == record.device && device.rank.value_or(-1) == record.rank;
  });
  return found == devices.end() ? nullptr : &*found;
}

Report::Report() {
  auto empty = std::make_shared<Data>();
  empty->producer.kprof = KPROF_VERSION;
  data_ = std::move(empty);
}

Report::Report(Report&& other) noexcept : data_(std::exchange(other.data_, no_report())) {}

Report& Report::operator=(Report&& other) noexcept {
  data_ = std::exchange(other.data_, no_report());
  return *this;
}

const std::vector<Record>& Report::records() const& { return data_->records; }
std::vector<Record> Report::records() const&& { return data_->records; }

std::vector<Diagnostic> Report::diagnostics() const { return data_->diagnostics; }
Producer Report::producer() const { return data_->producer; }
Run Report::run() const { return data_->run; }
std::vector<Device> Report::devices() const { return data_->devices; }

std::vector<MetricInfo> Report::metrics() const {
  std::vector<MetricInfo> all;
  all.reserve(data_->metrics.size());
  for (const auto& entry : data_->metrics) all.push_back(entry.second);
  return all;
}

const std::vector<Curve>& Report::curves() const& { return data_->curves; }
std::vector<Curve> Report::curves() const&& { return data_->curves; }

}  // namespace kprof
