#pragma once

#include <random>

#include "collect/measure/timing_rule.hpp"

namespace kprof::collect {

/// A sweep times its points to a precision, unless its options say how long to time them.
MeasureOptions::Data with_sweep_defaults(MeasureOptions::Data options);

/// Decides which points of a sweep to time next, from their times so far. It launches nothing itself.
///
/// Points are timed in rounds, each in a new order, so that drift favours none. A point sits a round out if
/// its TimingRule is met, or if it is clearly slower than the fastest. That is decided anew for each round,
/// so a point comes back if the fastest turns out to have been lucky.
class Race {
 public:
  /// Without `prunes`, no point counts as clearly slower.
  Race(std::size_t points, const MeasureOptions::Data& options, bool prunes);

  /// A warm-up's time is not reported. It only helps to decide whether the point is clearly slower.
  void add_warm_up(std::size_t point, double time);
  void add_sample(std::size_t point, double time, std::chrono::nanoseconds spent);
  /// The point has failed.
  void withdraw(std::size_t point);

  /// The points to time now, in that order; one may come several times. Empty when the race is over.
  std::vector<std::size_t> next_round();
  /// Nothing for a point that the last round included.
  [[nodiscard]] std::optional<StoppedBy> stopped_by(std::size_t point) const {
    return runners_[point].stopped_by;
  }

 private:
  struct Runner {
    std::vector<double> samples;
    std::optional<double> warm_up;
    std::chrono::nanoseconds spent{0};
    bool is_withdrawn = false;
    std::optional<StoppedBy> stopped_by;
  };

  [[nodiscard]] std::vector<bool> find_clearly_slower() const;

  std::vector<Runner> runners_;
  const TimingRule rule_;
  const bool prunes_;
  const double least_gap_;  // no smaller share is a clear difference
  std::size_t rounds_ = 0;
  std::minstd_rand order_{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): every run takes the same turns
};

}  // namespace kprof::collect
