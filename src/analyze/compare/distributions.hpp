#pragma once

#include <cstddef>

// Tail probabilities that the standard library lacks.
namespace kprof::analyze {

/// The value that a standard normal variable exceeds with this probability, which is at most a half.
double normal_cutoff(double probability);

/// The value that Student's t exceeds as rarely as a standard normal variable exceeds `normal`. It is an
/// approximation, good to a few percent from five degrees of freedom. Fewer than two count as two.
double student_cutoff(double normal, double degrees);

/// The probability of at least this many heads in `heads + tails` tosses of a fair coin.
double sign_test(std::size_t heads, std::size_t tails);

}  // namespace kprof::analyze
