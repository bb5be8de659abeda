#pragma once

#include "report/files.hpp"
#include "report/json.hpp"

// A journal is a report in instalments: each line is a JSON object with one of a report's top-level members.
// Lists grow from line to line, and `run` and `producer` are replaced.
namespace kprof::report {

constexpr std::string_view journal_format = "kprof-journal";

inline std::string journal_path(const std::string& file) { return file + ".journal"; }

/// Appends to an open journal. What the disk does not take waits in memory.
class Journal {
 public:
  /// Empties the file, which must outlive this. `carried` records are about to be copied from the report
  /// beside it, which stays the better source until they all are.
  Journal(const Descriptor& file, std::uint64_t carried);

  /// `write(json)` gives the member's value.
  template <class Write>
  void add(std::string_view member, const Write& write) {
    JsonText json(waiting_);
    write(json.open('{').key(member));
    waiting_ += "}\n";
  }
  void add_entry(std::string_view list, std::string_view entry);
  /// Notes that the report beside it holds all that it has so far.
  void add_saved_mark();

  /// One write, as a rule. Returns errno, or zero.
  int flush();
  [[nodiscard]] std::size_t waiting_bytes() const { return waiting_.size(); }

  /// These two include what is waiting, and throw Error if the file cannot be read.
  void copy_entries(std::string_view list, const TextSink& take_entry) const;
  [[nodiscard]] Reading read() const;

 private:
  [[nodiscard]] Input from_start() const;

  const Descriptor& file_;
  std::string waiting_;
  bool size_limited_ = false;
};

}  // namespace kprof::report
