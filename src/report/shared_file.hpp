#pragma once

#include "report/claim.hpp"
#include "report/journal.hpp"

namespace kprof::report {

/// What a process knows of a file that it has finished, so that its next session there can go on from it.
struct FinishedFile {
  struct stat status {};  ///< Tells whether the file is still the same.
  std::uint64_t records = 0;
  std::optional<std::uint64_t> time_origin;
};

/// An output file and its journal, while any session of this process writes to them. Only the tables are kept
/// in memory; records and curves go from the journal to the file as text. Not thread-safe.
class SharedFile {
 public:
  /// Starts from what the file holds if it is still as `earlier` left it, and otherwise from `head`.
  SharedFile(Claim claim, const Report::Data& head, const std::optional<FinishedFile>& earlier);

  [[nodiscard]] Claim& claim() { return claim_; }
  /// Whether there is anything in the journal that the file lacks, descriptions aside.
  [[nodiscard]] bool unsaved() const { return unsaved_; }

  void add(const Producer& producer);
  void add(const Device& device);
  void add(const MetricInfo& metric);
  void add(const Diagnostic& diagnostic);
  void add(const Record& record, const Run& session, std::int64_t time_shift);
  void add(const Curve& curve, std::int64_t time_shift);
  void count_unread(std::int64_t change);
  /// What to add to the times of a session that counts from this timestamp. The first to ask gets zero.
  std::int64_t time_shift(std::uint64_t origin);

  /// Returns errno, or zero.
  int flush() { return journal_->flush(); }
  /// Replaces the file. Throws Error, saying where the records are, if it cannot.
  FinishedFile save();

 private:
  void start_journal(std::uint64_t carried);
  void carry_over(const Descriptor& file, std::uint64_t records);
  void adopt_run(const Run& session);
  void move_labels_to_records(const Labels& labels);
  void add_record(const Record& record, const Labels& inherited, std::int64_t time_shift);
  void journal_new_kernels();
  template <class Entry>
  void journal_entry(std::string_view list, const Entry& entry, std::string_view brackets = "[]");
  void write_report(const TextSink& out) const;
  [[nodiscard]] std::string rescue() const;

  Claim claim_;
  std::optional<Journal> journal_;
  Report::Data head_;
  KernelTable kernels_;
  std::size_t journalled_kernels_ = 0;
  std::uint64_t records_ = 0;
  std::int64_t unread_ = 0;
  std::optional<std::uint64_t> time_origin_;
  bool unsaved_ = false;
  std::string entry_;
};

}  // namespace kprof::report
