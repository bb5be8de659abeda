#pragma once

#include <string_view>

namespace kprof::model {

/// Whether a diagnostic with this code means that the session has no counters,
/// so that `require_counters` throws.
bool denies_counters(std::string_view code);

}  // namespace kprof::model
