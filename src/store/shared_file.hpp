#pragma once

#include <set>

#include "store/choose_file.hpp"
#include "store/journal.hpp"

namespace kprof::store {

/// All of an output file but its records, curves and tables. It stays in memory from one session to the next.
struct FileDescriptions {
  Report::Data head;
  KernelTable kernels;
  std::set<std::pair<std::string, std::string>> diagnostics;  ///< Their codes and messages.

  // What the file on disk has, and lacks.
  std::size_t saved_diagnostics = 0;
  std::size_t saved_kernels = 0;
  std::vector<std::string> unsaved_metrics;
};

/// An output file and its journal, while any session of this process writes to them. Not thread-safe.
///
/// Every record is in one of two places: in the report that was last saved, which is called the base, or in
/// the journal. Records and curves go from the journal to the file as text. Saving adds them to the base in
/// place where it can, so that a session costs no more for following many others.
class SharedFile {
 public:
  /// Goes on from the file if it is still as `earlier` left it, and otherwise starts from `head`. Without
  /// `descriptions`, it reads the earlier sessions' descriptions from the file.
  SharedFile(LockedOutput locked, const Report::Data& head, const std::optional<FinishedFile>& earlier,
             std::optional<FileDescriptions> descriptions);

  [[nodiscard]] LockedOutput& locked() { return locked_; }
  /// Whether there is anything in the journal that the file lacks, descriptions aside.
  [[nodiscard]] bool unsaved() const { return unsaved_; }

  void add(const Producer& producer);
  void add(const Device& device);
  void add(const MetricInfo& metric);
  void add(const Diagnostic& diagnostic);
  void add(const Record& record, const Run& session, std::int64_t time_shift);
  void add_draft(const Record::Data& launch);
  void add(const Curve& curve, std::int64_t time_shift);
  void add(const model::Table& rows, std::int64_t time_shift);
  void count_unread(std::int64_t change);
  /// What to add to the times of a session that counts from this timestamp. The first to ask gets zero.
  std::int64_t time_shift(std::uint64_t origin);

  /// Returns errno, or zero.
  int flush() { return journal_->flush(); }
  /// Brings the file up to date. Throws Error, saying where the records are, if it cannot.
  FinishedFile save();
  /// After `save`, for sessions that go on: makes the saved file the base, and empties the journal.
  void continue_from(const FinishedFile& saved);
  /// Copies the base into the journal, so that something else may replace the file.
  void detach_from_base();

  /// Either of these must be the last call.
  FileDescriptions take_descriptions() { return std::move(descriptions_); }
  void close_inherited();

 private:
  bool open_base(const FinishedFile& saved);
  int base_descriptor();
  void read_descriptions();
  void note_descriptions_saved();
  void start_journal();
  void journal_unread();
  void adopt_run(const Run& session);
  void rewrite_journal(const Labels& moved_to_records);
  void add_record(const Record& record, const Labels& inherited, std::int64_t time_shift);
  void journal_used_kernels();
  template <class Entry>
  void journal_entry(std::string_view member, const Entry& entry, std::string_view brackets = "[]");
  void copy_additions(List list, const io::TextSink& take_entry) const;
  std::optional<FileLayout> extend_base();
  FileLayout write_whole(const io::Target& target);
  std::string rescue();

  LockedOutput locked_;
  std::optional<Journal> journal_;
  std::optional<FinishedFile> base_;
  io::KeptFile base_file_;
  FileDescriptions descriptions_;
  /// The position that a reader will give to the journal's next kernel, unless that depends on the base.
  std::optional<std::size_t> next_kernel_;
  std::uint64_t records_ = 0;
  std::int64_t unread_ = 0;
  bool has_curves_ = false;
  bool has_rows_ = false;  // in the list `tables`
  std::optional<std::uint64_t> time_origin_;
  bool unsaved_ = false;
  std::string entry_;
};

}  // namespace kprof::store
