#pragma once

#include "model/launch_key.hpp"
#include "model/model.hpp"

namespace kprof::model {

/// A report as it grows, for a session or for an importer. It numbers the records, keeps the devices in
/// order, and lets like records share their memory. Not thread-safe.
class ReportBuilder {
 public:
  explicit ReportBuilder(std::string tool) { report.tool = std::move(tool); }

  /// Gives the record the next id. Without `is_kept` it is numbered and returned, but left out of the report.
  Record add(Record::Data record, bool is_kept = true);
  /// A description with a chip replaces an earlier one of the same index. Returns whether anything changed.
  bool add_device(const Device& device);
  /// Appends to the curve of the same metric and device.
  void add_curve(const Curve& curve);
  [[nodiscard]] std::uint64_t record_count() const { return next_id_; }

  /// For a launch that is known only by its subject and its figures.
  /// It gets its occurrence, and the figures that describe the launch itself become the subject's facts.
  /// Launches of one kernel must share their Kernel.
  Record add_launch(Record::Data record, Subject subject, const std::map<std::string_view, double>& figures);

  /// Whatever has no function above is set here.
  Report::Data report;

 private:
  std::shared_ptr<const Record::Data> allocate(Record::Data record);
  Values values_of(const std::map<std::string_view, double>& figures, bool are_facts);

  std::uint64_t next_id_ = 0;
  std::shared_ptr<std::vector<Record::Data>> slab_;
  std::map<std::tuple<const Kernel*, LaunchKey::Shape, Path>, std::uint32_t> occurrences_;
  std::shared_ptr<const Columns> value_columns_;  // of the last launch
  std::shared_ptr<const Columns> fact_columns_;
};

}  // namespace kprof::model
