#include <algorithm>

#include "core/model.hpp"

namespace sim {

using Basis = Formula::Basis;

void Tally::add(const Operation& operation, double share) {
  const double ns = static_cast<double>(operation.duration_ns) * share;
  work_ns_ += ns;
  for (size_t i = 0; i < sums_.size(); ++i) {
    const Formula& formula = (*formulas_)[i];
    const bool adds_up = formula.basis() == Basis::sum || formula.basis() == Basis::clock;
    sums_[i] += formula.value_of(operation) * (adds_up ? share : ns);
  }
}

std::vector<Fraction> Tally::finish(double elapsed_ns, double busy_ns) const {
  Operation nothing;
  nothing.duration_ns = static_cast<uint64_t>(elapsed_ns);
  const bool overlapped = busy_ns < work_ns_;
  std::vector<Fraction> values(sums_.size());
  for (size_t i = 0; i < sums_.size(); ++i) {
    const Formula& formula = (*formulas_)[i];
    const double sum = sums_[i];
    double amount = overlapped && formula.counts_busy_time() ? sum * busy_ns / work_ns_ : sum;
    if (overlapped && formula.is_percentage()) amount = std::min(amount, 100 * busy_ns);
    switch (formula.basis()) {
      case Basis::sum: values[i] = Fraction::count(amount); break;
      case Basis::per_elapsed: values[i] = {amount, elapsed_ns}; break;
      case Basis::per_active: values[i] = {sum, work_ns_}; break;
      case Basis::clock:
        values[i] = Fraction::count(work_ns_ > 0 ? sum * elapsed_ns / work_ns_ : formula.value_of(nothing));
        break;
      case Basis::constant:
        values[i] = {(work_ns_ > 0 ? sum / work_ns_ : formula.value_of(nothing)) * elapsed_ns, elapsed_ns};
        break;
    }
  }
  return values;
}

}  // namespace sim
