#pragma once

#include <string>
#include <string_view>

#include "analyze/compare/pairing.hpp"
#include "analyze/diff/time_change.hpp"

// The one sentence that says how the time changed, and why.
namespace kprof::analyze {

/// The sentence for records that have no times, and whose other values are alike.
inline constexpr std::string_view nothing_changed = "not timed, and no change of note";

/// It starts in lower case and has no full stop, so that it can follow a name:
///
///     1.4x faster: bank conflicts 65M to 0
///     1.3x slower, perhaps from theoretical occupancy 50% to 25% (registers 64 to 128)
///     7.7x faster; nothing that was measured explains it
///     the same time within noise (89.9 us and 89.7 us), despite instructions 655k to 1.38M
///     not timed: registers 96 to 168, local memory per thread 0 to 736 B
std::string explain_change(const Record& before, const Record& after);
/// The same for the repeats of a range or a launch. Neither pool may be empty.
std::string explain_change(const RecordPool& before, const RecordPool& after);
/// The same where the caller has judged that the change is no noise. Both times must be positive.
std::string explain_real_change(const TimeChange& change);

}  // namespace kprof::analyze
