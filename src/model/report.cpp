#include "kprof/report.hpp"

#include <algorithm>
#include <utility>

#include "base/text/coded_error.hpp"
#include "base/text/strings.hpp"
#include "base/text/suggest.hpp"
#include "kprof/version.h"
#include "model/model.hpp"

namespace kprof {
namespace {

constexpr std::size_t most_listed = 8;

std::string listed(std::vector<std::string> entries, std::size_t total) {
  if (total > entries.size()) entries.push_back("and " + std::to_string(total - entries.size()) + " more");
  return text::join(entries, ", ");
}

// What tells a record from others of its name.
std::string particulars(const Record& record) {
  std::vector<std::string> parts{"id " + std::to_string(record.id())};
  if (const auto rank = record.rank()) parts.push_back("rank " + std::to_string(*rank));
  for (const auto& label : record.labels()) parts.push_back(label.key + "=" + text::quote(label.value));
  return text::quote(record.full_name()) + " (" + text::join(parts, ", ") + ")";
}

std::string why_none(const Report::Data& report, std::string_view path) {
  std::string message = "no record is named " + text::quote(path);
  if (report.records.empty()) {
    message += ": the report has no records";
    if (report.diagnostics.empty()) return message;
    return message + "; " + report.diagnostics.back().message + " " + report.diagnostics.back().fix;
  }
  std::vector<std::string> full_names;
  std::vector<std::string> spellings;
  for (const auto& record : report.records) {
    full_names.push_back(record.full_name());
    spellings.push_back(record.name());
  }
  for (auto* names : {&full_names, &spellings}) {
    std::sort(names->begin(), names->end());
    names->erase(std::unique(names->begin(), names->end()), names->end());
  }
  spellings.insert(spellings.end(), full_names.begin(), full_names.end());
  auto nearest = text::nearest(path, full_names, most_listed);
  for (auto& name : nearest) name = text::quote(name);
  return message + "; the report has " + listed(nearest, full_names.size()) +
         text::did_you_mean(path, spellings);
}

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

std::vector<Record> Report::find_all(std::string_view path) const {
  const std::string tail = "/" + std::string(path);
  std::vector<Record> whole;
  std::vector<Record> by_tail;
  for (const auto& record : data_->records) {
    const std::string name = record.full_name();
    if (name == path) {
      whole.push_back(record);
    } else if (whole.empty() && text::ends_with(name, tail)) {
      by_tail.push_back(record);
    }
  }
  return whole.empty() ? by_tail : whole;
}

Record Report::at(std::string_view path) const {
  const auto found = find_all(path);
  if (found.size() == 1) return found.front();
  if (found.empty()) throw text::CodedError("no_such_record", why_none(*data_, path));
  std::vector<std::string> candidates;
  for (std::size_t i = 0; i < std::min(found.size(), most_listed); ++i)
    candidates.push_back(particulars(found[i]));
  throw text::CodedError("ambiguous_record", text::counted(found.size(), "record") + " are named " +
                                                 text::quote(path) + ": " + listed(candidates, found.size()) +
                                                 "; give more of the path, or use find_all");
}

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
