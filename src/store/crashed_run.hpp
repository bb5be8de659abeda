#pragma once

#include <optional>

#include "kprof/error.hpp"

namespace kprof::store {

/// Moves the journal of `file` to a free name beside it, if a run that died left records in it, and says
/// where. `journal` is its descriptor, which the caller has locked. Throws Error if it cannot be moved.
std::optional<Diagnostic> keep_crashed_journal(const std::string& file, int journal);

}  // namespace kprof::store
