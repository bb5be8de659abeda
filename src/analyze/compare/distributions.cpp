#include "analyze/compare/distributions.hpp"

#include <algorithm>
#include <cmath>

namespace kprof::analyze {

double normal_cutoff(double probability) {
  double low = 0;
  double high = 10;
  while (high - low > 1e-6) {
    const double middle = (low + high) / 2;
    (std::erfc(middle / std::sqrt(2.0)) / 2 > probability ? low : high) = middle;
  }
  return high;
}

// Gaver and Kafadar's formula.
double student_cutoff(double normal, double degrees) {
  const double n = std::max(degrees, 2.0);
  return std::sqrt(n * std::expm1(normal * normal * (n - 1.5) / ((n - 1) * (n - 1))));
}

double sign_test(std::size_t heads, std::size_t tails) {
  const auto tosses = static_cast<double>(heads + tails);
  // Logarithms, because the probability of no tails at all underflows from about a thousand tosses.
  double log_term = -tosses * std::log(2.0);
  double sum = 0;
  for (std::size_t count = 0; count <= tails; ++count) {
    sum += std::exp(log_term);
    log_term += std::log((tosses - static_cast<double>(count)) / static_cast<double>(count + 1));
  }
  return sum;
}

}  // namespace kprof::analyze
