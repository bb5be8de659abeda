#pragma once

#include <vector>

#include "analyze/compare/pairing.hpp"

namespace kprof::analyze {

/// One name may cover layers of many sizes, and their median would hide a regression in one of them. So its
/// repeats are split into parts that each did one amount of work. Both sides must hold records.
///
/// Launches keep their order. A range's entries pair by their sorted work, so their order does not matter. A
/// part has no `base` if it holds added entries, with an amount of work that is new but not the largest.
std::vector<Pairing> split_by_work(const Pairing& pairing);

}  // namespace kprof::analyze
