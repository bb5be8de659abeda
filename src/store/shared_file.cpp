#include "store/shared_file.hpp"

#include <algorithm>

#include "store/json_tables.hpp"

namespace kprof::store {

SharedFile::SharedFile(LockedOutput locked, const Report::Data& head,
                       const std::optional<FinishedFile>& earlier,
                       std::optional<FileDescriptions> descriptions)
    : locked_(std::move(locked)) {
  if (earlier && open_base(*earlier)) {
    time_origin_ = earlier->time_origin;
    records_ = earlier->entries.records;
    has_curves_ = !earlier->entries.layout[List::curves].empty();
    has_rows_ = !earlier->entries.layout[List::tables].empty();
    if (descriptions) descriptions_ = std::move(*descriptions);
    if (!descriptions) read_descriptions();
  } else {
    descriptions_.head = head;
  }
  start_journal();
}

template <class Entry>
void SharedFile::journal_entry(std::string_view member, const Entry& entry, std::string_view brackets) {
  journal_->add(member, [&](io::JsonText& json) {
    if (!brackets.empty()) json.open(brackets[0]);
    write_entry(json, entry);
    if (!brackets.empty()) json.close(brackets[1]);
  });
}

// The journal has only the kernels that its own records use, under their positions in the file.
void SharedFile::journal_used_kernels() {
  for (const std::size_t position : descriptions_.kernels.take_newly_used()) {
    if (position != next_kernel_)
      journal_->add("next_kernel", [&](io::JsonText& json) { json.integer(position); });
    journal_entry("kernels", *descriptions_.kernels.kernels()[position]);
    next_kernel_ = position + 1;
  }
}

void SharedFile::start_journal() {
  journal_.emplace(locked_.journal, base_ ? std::optional(base_->entries) : std::nullopt);
  journal_entry("producer", descriptions_.head.producer, "");
  journal_entry("run", descriptions_.head.run, "");
  if (!descriptions_.head.processes.empty()) journal_entry("processes", descriptions_.head.processes, "");
  for (const auto& device : descriptions_.head.devices) journal_entry("devices", device);
  if (!base_) {
    for (const auto& diagnostic : descriptions_.head.diagnostics) journal_entry("diagnostics", diagnostic);
    for (const auto& metric : descriptions_.head.metrics) journal_entry("metrics", metric.second, "{}");
  }
  descriptions_.kernels.forget_uses();
  next_kernel_ = base_ ? std::nullopt : std::optional<std::size_t>(0);
}

// The journal becomes a new file, because a reader may be part of the way through the old one.
void SharedFile::continue_from(const FinishedFile& saved) {
  if (open_base(saved)) {
    locked_.replace_journal([&] {
      start_journal();
      journal_->add_saved_mark();
      flush();
    });
  }
  if (unread_ != 0) journal_unread();
  flush();
}

void SharedFile::detach_from_base() {
  if (base_) rewrite_journal({});
}

void SharedFile::close_inherited() {
  locked_.journal.close_inherited();
  base_file_.close_inherited();
}

void SharedFile::add(const Producer& producer) {
  // A later session begins without knowing the libraries' versions.
  descriptions_.head.producer = {producer.kprof, std::max(producer.cupti, descriptions_.head.producer.cupti),
                                 std::max(producer.driver, descriptions_.head.producer.driver)};
  journal_entry("producer", descriptions_.head.producer, "");
}

void SharedFile::add(const Device& device) {
  auto& devices = descriptions_.head.devices;
  const auto known = std::find_if(devices.begin(), devices.end(),
                                  [&](const Device& other) { return other.index == device.index; });
  if (known == devices.end()) {
    devices.push_back(device);
  } else if (device.chip.empty()) {
    return;  // a session without counters does not learn the chip, and must not make the file forget it
  } else {
    *known = device;
  }
  journal_entry("devices", device);
}

void SharedFile::add(const MetricInfo& metric) {
  const auto [known, added] = descriptions_.head.metrics.emplace(metric.name, metric);
  if (added) descriptions_.unsaved_metrics.push_back(metric.name);
  if (added || base_) journal_entry("metrics", known->second, "{}");
}

void SharedFile::add(const Diagnostic& diagnostic) {
  if (!descriptions_.diagnostics.emplace(diagnostic.code, diagnostic.message).second) return;
  descriptions_.head.diagnostics.push_back(diagnostic);
  journal_entry("diagnostics", diagnostic);
  unsaved_ = true;
}

void SharedFile::add(const Record& record, const Run& session, std::int64_t time_shift) {
  if (session.mode != descriptions_.head.run.mode || session.labels != descriptions_.head.run.labels)
    adopt_run(session);
  Labels inherited = model::unshared_labels(session.labels, descriptions_.head.run.labels);
  if (session.mode != descriptions_.head.run.mode) inherited.emplace_back("mode", to_string(session.mode));
  add_record(record, inherited, time_shift);
}

void SharedFile::add_record(const Record& record, const Labels& inherited, std::int64_t time_shift) {
  const Labels joined = inherited.empty() ? Labels() : model::inherit_labels(record.labels(), inherited);
  entry_.clear();
  io::JsonText json(entry_);
  write_entry(json, record.data(), {records_, inherited.empty() ? record.labels() : joined, time_shift},
              descriptions_.kernels);
  journal_used_kernels();
  journal_->add_entry(List::records, entry_);
  ++records_;
  unsaved_ = true;
}

void SharedFile::add_draft(const Record::Data& launch) {
  entry_.clear();
  io::JsonText json(entry_);
  write_entry(json, launch, {records_, launch.subject->labels, 0}, descriptions_.kernels);
  journal_used_kernels();
  journal_->add("drafts", [&](io::JsonText& line) { line.open('[').literal(entry_).close(']'); });
}

// The run has the mode of the first session to record anything, and the labels that all such sessions have.
void SharedFile::adopt_run(const Run& session) {
  if (records_ == 0) {
    descriptions_.head.run.mode = session.mode;
    descriptions_.head.run.labels = session.labels;
    journal_entry("run", descriptions_.head.run, "");
  } else if (const Labels lost = model::unshared_labels(descriptions_.head.run.labels, session.labels);
             !lost.empty()) {
    rewrite_journal(lost);
  }
}

// The one step that holds the records in memory. Sessions cause it at most once for each of the first
// session's labels. The old journal and the base stay as they are until the new journal is whole.
void SharedFile::rewrite_journal(const Labels& moved_to_records) {
  const Report::Data earlier = journal_->read(base_descriptor()).report;
  locked_.replace_journal([&] {
    descriptions_.head.run.labels = model::unshared_labels(descriptions_.head.run.labels, moved_to_records);
    base_.reset();
    base_file_.close();
    records_ = 0;
    start_journal();
    for (const auto& record : earlier.records) add_record(record, moved_to_records, 0);
    for (const auto& curve : earlier.curves) add(curve, 0);
    for (const auto& rows : earlier.tables) add(rows, 0);
    if (unread_ != 0) journal_unread();
    flush();
  });
}

void SharedFile::add(const Curve& curve, std::int64_t time_shift) {
  write_curve(curve, time_shift, [&](std::string_view entry) { journal_->add_entry(List::curves, entry); });
  has_curves_ = unsaved_ = true;
}

void SharedFile::add(const model::Table& rows, std::int64_t time_shift) {
  write_table_entries(rows, time_shift, [&](std::string_view entry) {
    journal_->add_entry(List::tables, entry);
    has_rows_ = unsaved_ = true;
  });
}

void SharedFile::count_unread(std::int64_t change) {
  unread_ = std::max<std::int64_t>(unread_ + change, 0);
  journal_unread();
}

void SharedFile::journal_unread() {
  journal_->add("unread", [&](io::JsonText& json) { json.integer(unread_); });
}

std::int64_t SharedFile::time_shift(std::uint64_t origin) {
  if (!time_origin_) time_origin_ = origin;
  return static_cast<std::int64_t>(origin - *time_origin_);
}

}  // namespace kprof::store
