#pragma once

#include "io/kept_file.hpp"
#include "store/finished_file.hpp"

// A journal is a report in instalments: each line is a JSON object with one of a report's top-level members.
// Lists grow from line to line, and `run` and `producer` are replaced. The first line of a journal that
// continues the report beside it says where that report's entries are, and the journal does not repeat them.
namespace kprof::store {

constexpr std::string_view journal_format = "kprof-journal";
constexpr std::string_view journal_suffix = ".journal";
/// The version of a journal that continues a report. Any other journal has the report's `format_version`.
constexpr int continuing_journal_version = 2;

inline std::string journal_path(const std::string& file) { return file + std::string(journal_suffix); }

/// What a journal's first line says.
struct JournalHeader {
  /// Nothing unless the journal has a whole first line. Until then it is only a lock.
  static std::optional<JournalHeader> read(int journal);

  /// The text of a journal that needs no other file: the entries of `report`, which must be the report that
  /// this journal continues, and then this journal's lines up to `journal_end`.
  [[nodiscard]] std::vector<io::Input::Part> joined(int report, int journal,
                                                    std::uint64_t journal_end = UINT64_MAX) const;

  std::uint64_t size = 0;
  std::optional<SavedEntries> continues;
};

/// Appends to an open journal. What the disk does not take waits in memory.
class Journal {
 public:
  /// Empties the file, which must outlive this.
  Journal(io::KeptFile& file, const std::optional<SavedEntries>& continues);

  /// `write(json)` gives the member's value.
  template <class Write>
  void add(std::string_view member, const Write& write) {
    io::JsonText json(waiting_);
    write(json.open('{').key(member));
    waiting_ += "}\n";
  }
  void add_entry(List list, std::string_view entry);
  /// Notes that the report beside it holds all that it has so far.
  void add_saved_mark();

  /// One write, as a rule. Returns errno, or zero.
  int flush();
  [[nodiscard]] std::size_t waiting_bytes() const { return waiting_.size(); }

  /// These two include what is waiting, and throw Error if the file cannot be read.
  void copy_entries(List list, const io::TextSink& take_entry) const;
  /// `report` is the descriptor of the report that it continues, or -1 to read the journal alone.
  [[nodiscard]] ParsedReport read(int report) const;

 private:
  [[nodiscard]] int readable() const;

  io::KeptFile& file_;
  JournalHeader header_;
  std::uint64_t written_ = 0;
  std::string waiting_;
  bool size_limited_ = false;
};

}  // namespace kprof::store
