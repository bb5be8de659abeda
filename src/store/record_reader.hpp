#pragma once

#include <map>
#include <set>

#include "base/pool.hpp"
#include "io/json_value.hpp"
#include "model/enum_names.hpp"
#include "model/model.hpp"
#include "store/kernel_table.hpp"

namespace kprof::store {

Labels read_labels(io::JsonValue labels);

/// Reads a file's records and the kernels that they refer to, in either order. Like records come to share
/// their subject, detail, columns and findings, as they did when they were measured.
class RecordReader {
 public:
  /// Nothing for a kind of record that this version does not know.
  std::optional<Record> read_record(io::JsonValue entry, std::uint64_t default_id);
  void read_kernel(io::JsonValue entry);
  /// A journal may leave out the kernels that its records do not use.
  void set_next_kernel(std::uint64_t position) { next_kernel_ = position; }
  [[nodiscard]] Kernels kernels() const;
  /// Throws Error if a record has referred to a kernel that has not been read.
  void check_kernels() const;

  /// Nothing for an enumerator of a later version, which is noted.
  template <class Enum>
  std::optional<Enum> read_enum(io::JsonValue value) {
    const auto known = value ? model::from_name<Enum>(value.text()) : Enum{};
    if (!known) note_unknown(value);
    return known;
  }
  /// The first few, such as `status "throttled"`.
  [[nodiscard]] const std::set<std::string>& unknown_enumerators() const { return unknown_; }

 private:
  // Where the members of a `values` object go.
  struct Layout {
    struct Slot {
      bool fact = false;
      std::size_t column = 0;
    };
    std::shared_ptr<const model::Columns> values;
    std::shared_ptr<const model::Columns> facts;
    std::vector<Slot> slots;
  };

  static Layout lay_out(io::JsonValue values);
  void note_unknown(io::JsonValue value);
  std::shared_ptr<Kernel> kernel_at(std::uint64_t index);
  void read_conditions(io::JsonValue entry, Record::Data& record);
  void read_subject_and_values(io::JsonValue entry, Record::Data& record);
  model::Subject make_subject(io::JsonValue entry, Kind kind, const Layout& layout);
  std::shared_ptr<const model::Detail> read_detail(io::JsonValue entry);
  std::shared_ptr<const std::vector<Finding>> read_findings(io::JsonValue findings);

  std::map<std::uint64_t, std::shared_ptr<Kernel>> kernels_;
  std::set<std::uint64_t>
      kernels_awaited_;  ///< Those that a record has referred to, and that are not read yet.
  std::uint64_t next_kernel_ = 0;
  base::Pool<Layout> layouts_;
  base::Pool<model::Subject> subjects_;
  base::Pool<model::Detail> details_;
  base::Pool<std::vector<Finding>> findings_;
  std::set<std::string> unknown_;
  std::string key_;
  std::vector<double> facts_;
};

}  // namespace kprof::store
