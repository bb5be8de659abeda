#pragma once

#include "kprof/sweep.hpp"
#include "model/model.hpp"

namespace kprof {

struct Sweep::Data {
  struct Row {
    Record record;
    std::optional<double> time{};   ///< The median `kernel_time`, unless the point failed.
    std::optional<double> noise{};  ///< As a share of the time. Unknown if no point was timed twice.
    std::size_t samples = 0;
    bool is_tie = false;  ///< Within noise of the best. False for the best point itself.
  };

  /// The fastest point that is neither the best nor a tie. The best is explained against it. May be null.
  [[nodiscard, gnu::visibility("hidden")]] const Row* runner_up() const;

  std::vector<Row> rows;  ///< The fastest first. Never empty.
};

namespace analyze {

/// `points` are the records of one sweep, and there is at least one.
Sweep rank_points(const std::vector<Record>& points);

inline bool is_sweep_point(const Record& record) {
  return record.data().detail && !record.data().detail->point.values.empty();
}

}  // namespace analyze
}  // namespace kprof
