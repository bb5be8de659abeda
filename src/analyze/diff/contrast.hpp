#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analyze/diff/time_change.hpp"
#include "analyze/findings/inputs.hpp"

namespace kprof::analyze {

/// One figure of the slower and of the faster record.
struct Figures {
  /// The share of the slower record's figure that the faster record does without. It is 0 if it rose.
  [[nodiscard]] double fall() const { return slow > 0 && fast >= 0 && fast < slow ? 1 - fast / slow : 0; }
  /// The share of the faster record's figure that the slower record lacks. It is 0 if it fell.
  [[nodiscard]] double rise() const { return Figures{fast, slow}.fall(); }

  double slow = 0;
  double fast = 0;
};

/// A change that may account for a change of time.
struct Cause {
  std::string text;       ///< `bank conflicts 65M to 0`
  double cost = 0;        ///< An estimate of the nanoseconds that it costs the slower record.
  bool is_guess = false;  ///< It rests on how the kernel was compiled or launched, and on no counter.
};

/// Two records, as the slower and the faster one. Rules see them only so, which gives a change and its
/// reverse the same causes.
class Contrast {
 public:
  explicit Contrast(const TimeChange& change);

  /// Nothing unless both records have the value.
  [[nodiscard]] std::optional<Figures> both(const Input& input) const;
  /// The sum of those of two values that both records have.
  [[nodiscard]] std::optional<Figures> sum(const Input& first, const Input& second) const;
  /// As `both`, for an average that sampling may have blurred with other work.
  [[nodiscard]] std::optional<Figures> both_if_well_sampled(const Input& input) const;
  /// Names the figures in the order of before and after.
  [[nodiscard]] std::string text(std::string_view label, Figures figures, std::string_view unit = {}) const;

  /// The times that are to be explained.
  [[nodiscard]] Figures time() const { return time_; }
  /// The time over which the counters ran, of which a percentage of the elapsed cycles is a share.
  [[nodiscard]] Figures counted_time() const { return both("duration").value_or(time_); }
  /// The part of `time` in which the GPU had a kernel to run.
  [[nodiscard]] Figures running_time() const;
  /// The time in which an average SM had a warp, if it was measured.
  [[nodiscard]] std::optional<Figures> sm_active_time() const;

  [[nodiscard]] const Record& slow() const { return *slow_; }
  [[nodiscard]] const Record& fast() const { return *fast_; }

 private:
  bool got_faster_;
  bool includes_gaps_;
  const Record* slow_;
  const Record* fast_;
  Figures time_;
};

}  // namespace kprof::analyze
