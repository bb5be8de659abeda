#pragma once

#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kprof/export.h"
#include "kprof/format.hpp"
#include "kprof/report.hpp"
#include "kprof/shared_data.hpp"

namespace kprof {

/// Which records of two reports `diff` sets side by side. Names are written as a table prints them.
class KPROF_API DiffOptions {
 public:
  DiffOptions();

  /// A kernel or a range has a new name, as in CompareOptions::pair.
  DiffOptions& pair(std::string_view old_name, std::string_view new_name);
  /// Keeps only the records that have this name in either report. Several calls keep several names.
  DiffOptions& only(std::string_view name);

  /// Sets an option from text, as the command does: `pair` `old=new`, or `only` a name.
  DiffOptions& set(std::string_view option, std::string_view value);

  struct Data;
  [[nodiscard]] const Data& data() const { return *data_; }

 private:
  detail::SharedData<Data> data_;
};

/// A range or a launch before and after a change. Immutable and cheap to copy; it may outlive its Diff.
class KPROF_API DiffPair {
 public:
  /// As a table prints it, or `old -> new` if the two have different names.
  [[nodiscard]] std::string name() const;
  /// How the time changed, and why: `1.4x faster: bank conflicts 65M to 0`. It is for people to read, and
  /// its wording may change between releases.
  [[nodiscard]] std::string explanation() const;
  /// The time before over the time after, however small the change. Nothing unless both were timed.
  [[nodiscard]] std::optional<double> speedup() const;
  /// Whether the times lie further apart than noise would put them.
  [[nodiscard]] bool time_changed() const;

  /// The records whose values are shown. Of repeats, that is the one with the median time.
  [[nodiscard]] Record before() const;
  [[nodiscard]] Record after() const;

  /// A line for each change of the kernel, the grid, the block or the number of launches.
  [[nodiscard]] std::vector<std::string> launch_changes() const;
  /// The findings that only the later record has, and those that only the earlier one has.
  [[nodiscard]] std::vector<Finding> findings_gained() const;
  [[nodiscard]] std::vector<Finding> findings_lost() const;

  /// The table `values`, or if both records have source lines, `lines`. Throws Error for any other name.
  [[nodiscard]] Table table(std::string_view name) const;
  [[nodiscard]] std::vector<Table> tables() const;

  struct Data;
  explicit DiffPair(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  [[nodiscard]] const Data& data() const { return *data_; }

 private:
  detail::SharedData<Data> data_;
};

/// What changed between two reports or two records. Unlike a Comparison, it neither passes nor fails.
/// Immutable and cheap to copy.
class KPROF_API Diff {
 public:
  /// With one pair, its explanation. With more, how many of them are faster and slower.
  [[nodiscard]] std::string summary() const;
  /// The pair that gained or lost the most time comes first.
  [[nodiscard]] std::vector<DiffPair> pairs() const;
  /// The records that only the later report has, and those that only the earlier one has.
  [[nodiscard]] std::vector<Record> added() const;
  [[nodiscard]] std::vector<Record> removed() const;
  /// What to bear in mind, such as that the GPUs differ.
  [[nodiscard]] std::vector<std::string> notes() const;

  struct Data;
  explicit Diff(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  [[nodiscard]] const Data& data() const { return *data_; }

 private:
  detail::SharedData<Data> data_;
};

/// Pairs the records as `compare` does. Throws Error if either report has no records.
KPROF_API Diff diff(const Report& before, const Report& after, const DiffOptions& options = {});
/// Two names in one report, such as `sgemm{tile=64}` and `sgemm{tile=128}`, or `id:7` for the record with
/// that id. A name may stand for repeats. Throws Error if it stands for no record, or for records that
/// differ.
KPROF_API Diff diff(const Report& report, std::string_view before, std::string_view after);
KPROF_API Diff diff(const Record& before, const Record& after);

/// Every format but `trace`, `github` and `junit`, which throw Error.
KPROF_API void write(std::ostream& out, const Diff& diff, Format format = Format::text);
KPROF_API std::string to_string(const Diff& diff, Format format = Format::text);
KPROF_API std::ostream& operator<<(std::ostream& out, const Diff& diff);

}  // namespace kprof
