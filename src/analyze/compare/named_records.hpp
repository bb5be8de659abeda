#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kprof/report.hpp"
#include "select/record_name.hpp"

namespace kprof::analyze {

/// One side of `--pair 'sgemm{tile=64}=sgemm{tile=128}'`: the records that a printed name picks in a report,
/// and whatever lies inside them. The report must outlive it.
class NamedRecords {
 public:
  /// What is left of a record's identity without the name, and so is the same on both sides.
  struct Rest {
    std::string name;  ///< A range's full name, or a launch's own.
    std::string path;  ///< The ranges around a launch.
    Labels labels;
  };

  NamedRecords(const Report& report, std::string_view name);

  [[nodiscard]] bool empty() const { return named_.empty(); }
  /// Nothing unless the record has the name, or lies inside a range that has it.
  [[nodiscard]] std::optional<Rest> rest_of(const Record& record) const;

 private:
  [[nodiscard]] bool lies_inside(const Record& record, const Record& range) const;

  std::vector<select::RecordName::Found> named_;  ///< One for each subject.
  std::vector<const Record*> namesakes_;          ///< Ranges with one of their paths, and other labels.
};

}  // namespace kprof::analyze
