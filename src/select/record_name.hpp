#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kprof/record.hpp"
#include "symbols/printed_name.hpp"

namespace kprof::select {

/// A record's full name as tables show it, which for CUTLASS's kernels is not the one that is saved.
std::string shown_full_name(const Record& record);

/// `{n=1,tile=64}`, printable. Empty if there are no labels.
std::string braced_labels(const Labels& labels);

/// A record's name as a table prints it: any end of its path, its name, and perhaps its labels. The labels
/// are written `sgemm{n=1,tile=64}`, or as comparisons write them, `sgemm [n=1, tile=64]`.
class RecordName {
 public:
  /// A record that has the name.
  struct Found {
    const Record* record;
    std::string outer;  ///< The start of its full name that the text left out, such as `step/`.
    Labels labels;      ///< Those of its labels that the text gave.
  };

  explicit RecordName(std::string_view text);

  /// The records that fit best. One with just the labels given beats one that has more, and after that, one
  /// with just the path given beats one that lies deeper.
  [[nodiscard]] std::vector<Found> find(const std::vector<Record>& records) const;

 private:
  /// A name may itself hold brackets, so the text is read with its labels starting at each of them.
  struct Reading {
    std::string name;
    std::optional<std::string> labels;
    symbols::PrintedName kernel;  ///< What follows the last slash.

    /// How much of the record's full name comes before `name`. Nothing if it has another name.
    [[nodiscard]] std::optional<std::size_t> outer_length(const Record& record) const;
  };
  struct Fit {
    int score;
    Found found;
  };

  [[nodiscard]] std::optional<Fit> best_fit(const Record& record) const;

  std::vector<Reading> readings_;
};

}  // namespace kprof::select
