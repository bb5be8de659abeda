#include "report/shared_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "text/strings.hpp"

namespace kprof::report {
namespace {

bool is_same_file(const struct stat& a, const struct stat& b) {
  return a.st_dev == b.st_dev && a.st_ino == b.st_ino && a.st_size == b.st_size &&
         a.st_mtim.tv_sec == b.st_mtim.tv_sec && a.st_mtim.tv_nsec == b.st_mtim.tv_nsec;
}

template <class Entry, class Same>
void replace_or_append(std::vector<Entry>& entries, const Entry& entry, const Same& same) {
  const auto known = std::find_if(entries.begin(), entries.end(), same);
  if (known == entries.end()) {
    entries.push_back(entry);
  } else {
    *known = entry;
  }
}

}  // namespace

SharedFile::SharedFile(Claim claim, const Report::Data& head, const std::optional<FinishedFile>& earlier)
    : claim_(std::move(claim)) {
  if (earlier && !claim_.target.stream) {
    const Descriptor file(claim_.target.path, O_RDONLY);
    if (file && is_same_file(file.status(), earlier->status)) {
      time_origin_ = earlier->time_origin;
      carry_over(file, earlier->records);
      return;
    }
  }
  head_.producer = head.producer;
  head_.run = head.run;
  start_journal(0);
}

template <class Entry>
void SharedFile::journal_entry(std::string_view list, const Entry& entry, std::string_view brackets) {
  journal_->add(list, [&](JsonText& json) {
    if (!brackets.empty()) json.open(brackets[0]);
    write_entry(json, entry);
    if (!brackets.empty()) json.close(brackets[1]);
  });
}

void SharedFile::journal_new_kernels() {
  while (journalled_kernels_ < kernels_.kernels().size()) {
    journal_entry("kernels", *kernels_.kernels()[journalled_kernels_++]);
  }
}

void SharedFile::start_journal(std::uint64_t carried) {
  journal_.emplace(claim_.journal, carried);
  journal_entry("producer", head_.producer, "");
  journal_entry("run", head_.run, "");
  for (const auto& diagnostic : head_.diagnostics) journal_entry("diagnostics", diagnostic);
  for (const auto& device : head_.devices) journal_entry("devices", device);
  for (const auto& metric : head_.metrics) journal_entry("metrics", metric.second, "{}");
  journalled_kernels_ = 0;
  journal_new_kernels();
}

// This process wrote the file, so its layout is known, and only the tables need parsing.
void SharedFile::carry_over(const Descriptor& file, std::uint64_t records) {
  Input input(file.number());
  std::string tables;
  std::string line;
  while (input.read_line(line) && line != R"("records":[)") tables += line;
  tables += R"("records":[]})";
  Input tables_input(tables);
  Reading reading = read_json(tables_input);
  head_ = std::move(reading.report);
  kernels_ = KernelTable(std::move(reading.kernels));
  records_ = records;
  start_journal(records);

  constexpr std::size_t batch_bytes = std::size_t{1} << 16;
  std::string_view list = "records";
  while (input.read_line(line)) {
    if (line == R"("curves":[)") list = "curves";
    if (!text::starts_with(line, "{")) continue;
    if (line.back() == ',') line.pop_back();
    journal_->add_entry(list, line);
    if (journal_->waiting_bytes() >= batch_bytes) flush();
  }
}

void SharedFile::add(const Producer& producer) {
  // A later session begins without knowing the libraries' versions.
  head_.producer = {producer.kprof, std::max(producer.cupti, head_.producer.cupti),
                    std::max(producer.driver, head_.producer.driver)};
  journal_entry("producer", head_.producer, "");
}

void SharedFile::add(const Device& device) {
  const auto same = [&](const Device& known) { return known.index == device.index; };
  // A session without counters does not learn the chip, and must not make the file forget it.
  if (device.chip.empty() && std::any_of(head_.devices.begin(), head_.devices.end(), same)) return;
  replace_or_append(head_.devices, device, same);
  journal_entry("devices", device);
}

void SharedFile::add(const MetricInfo& metric) {
  if (head_.metrics.emplace(metric.name, metric).second) journal_entry("metrics", metric, "{}");
}

void SharedFile::add(const Diagnostic& diagnostic) {
  const std::size_t before = head_.diagnostics.size();
  replace_or_append(head_.diagnostics, diagnostic, [&](const Diagnostic& known) {
    return known.code == diagnostic.code && known.message == diagnostic.message;
  });
  if (head_.diagnostics.size() == before) return;
  journal_entry("diagnostics", diagnostic);
  unsaved_ = true;
}

void SharedFile::add(const Record& record, const Run& session, std::int64_t time_shift) {
  if (session.mode != head_.run.mode || session.labels != head_.run.labels) adopt_run(session);
  Labels inherited = unshared_labels(session.labels, head_.run.labels);
  if (session.mode != head_.run.mode) inherited.emplace_back("mode", to_string(session.mode));
  add_record(record, inherited, time_shift);
}

void SharedFile::add_record(const Record& record, const Labels& inherited, std::int64_t time_shift) {
  const Labels joined = inherited.empty() ? Labels() : inherit_labels(record.labels(), inherited);
  entry_.clear();
  JsonText json(entry_);
  write_entry(json, record.data(), {records_, inherited.empty() ? record.labels() : joined, time_shift},
              kernels_);
  journal_new_kernels();
  journal_->add_entry("records", entry_);
  ++records_;
  unsaved_ = true;
}

// The run has the mode of the first session to record anything, and the labels that all such sessions have.
void SharedFile::adopt_run(const Run& session) {
  if (records_ == 0) {
    head_.run.mode = session.mode;
    head_.run.labels = session.labels;
    journal_entry("run", head_.run, "");
  } else if (const Labels lost = unshared_labels(head_.run.labels, session.labels); !lost.empty()) {
    move_labels_to_records(lost);
  }
}

// The one step that holds the records in memory. It happens at most once for each of the first session's
// labels.
void SharedFile::move_labels_to_records(const Labels& labels) {
  const Report::Data earlier = journal_->read().report;
  head_.run.labels = unshared_labels(head_.run.labels, labels);
  start_journal(std::exchange(records_, 0));
  for (const auto& record : earlier.records) add_record(record, labels, 0);
  for (const auto& curve : earlier.curves) add(curve, 0);
}

void SharedFile::add(const Curve& curve, std::int64_t time_shift) {
  write_curve(curve, time_shift, [&](std::string_view entry) { journal_->add_entry("curves", entry); });
  unsaved_ = true;
}

void SharedFile::count_unread(std::int64_t change) {
  unread_ = std::max<std::int64_t>(unread_ + change, 0);
  journal_->add("unread", [&](JsonText& json) { json.integer(unread_); });
}

std::int64_t SharedFile::time_shift(std::uint64_t origin) {
  if (!time_origin_) time_origin_ = origin;
  return static_cast<std::int64_t>(origin - *time_origin_);
}

void SharedFile::write_report(const TextSink& out) const {
  write_json(out, head_, kernels_.kernels(), [&](std::string_view list, const TextSink& take_entry) {
    journal_->copy_entries(list, take_entry);
  });
}

// Where the records are, now that the file could not be written. If some are only in memory, tries another
// disk.
std::string SharedFile::rescue() const {
  const std::string in_journal = "; `kprof show` on that path reads its journal, which has ";
  if (!claim_.target.stream && journal_->waiting_bytes() == 0) return in_journal + "every record";
  std::string path;
  try {
    path = temporary_file().second;
    write_target({path}, [&](const TextSink& out) { write_report(out); });
    return "; the whole report is in " + text::quote(path) + " instead";
  } catch (const Error&) {
    unlink(path.c_str());
    return claim_.target.stream ? "" : in_journal + "the records for which there was room";
  }
}

FinishedFile SharedFile::save() {
  flush();
  try {
    write_target(claim_.target, [&](const TextSink& out) { write_report(out); });
  } catch (const Error& error) {
    throw Error(error.what() + rescue());
  }
  FinishedFile finished{{}, records_, time_origin_};
  stat(claim_.target.path.c_str(), &finished.status);
  unsaved_ = false;
  journal_->add_saved_mark();
  flush();
  return finished;
}

}  // namespace kprof::report
