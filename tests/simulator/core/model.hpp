// Gives every metric a plausible, repeatable value from the operations in a range.
#pragma once

#include <string>
#include <vector>

#include "core/gpu.hpp"
#include "core/image.hpp"
#include "core/operation.hpp"

namespace sim {

struct CounterRule;

/// One metric of one GPU, with its name taken apart once.
class Formula {
 public:
  /// How the values of single operations make up the value of a range.
  enum class Basis { sum, clock, per_elapsed, per_active, constant };

  Formula(std::string name, const Gpu& gpu);

  /// The value had the operation been profiled alone.
  double value_of(const Operation& operation) const;
  Basis basis() const { return basis_; }
  bool is_percentage() const { return form_ == Form::percent; }
  /// Overlapping kernels do not add to the time that a unit is busy.
  bool counts_busy_time() const;

 private:
  enum class Form { count, per_second, per_cycle, percent, peak, peak_count, peak_per_second, ratio };

  double total_of(const Operation& operation, double cycles) const;

  std::string name_, sum_name_;
  const Gpu* gpu_;
  const CounterRule* rule_ = nullptr;
  Form form_ = Form::count;
  Basis basis_ = Basis::sum;
  bool summed_ = false;
  double units_ = 1, cycles_per_ns_ = 1, peak_ = 1;
  double arbitrary_ = 0;  ///< A ratio's value, or the share of its peak that a counter with no rule reaches.
};

std::vector<Formula> formulas_for(const std::vector<std::string>& metrics, const Gpu& gpu);

/// Adds operations up into one range or sample.
class Tally {
 public:
  explicit Tally(const std::vector<Formula>& formulas) : formulas_(&formulas), sums_(formulas.size()) {}

  /// `share` is the part of the operation that falls inside.
  void add(const Operation& operation, double share = 1);
  double work_ns() const { return work_ns_; }
  std::vector<Fraction> finish(double elapsed_ns, double busy_ns) const;

 private:
  const std::vector<Formula>* formulas_;
  std::vector<double> sums_;
  double work_ns_ = 0;
};

}  // namespace sim
