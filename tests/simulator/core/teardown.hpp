// The two ways in which CUPTI ends before the program does: its own exit handlers, and a fatal error.
#pragma once

#include <cupti_result.h>

namespace sim {

/// CUPTI builds a facility's state on first use, and registers an exit handler to destroy it. `facility` is a
/// literal. The first call for each one registers such a handler, and check_not_torn_down() fails once it has
/// run.
void register_teardown(const char* facility);
void check_not_torn_down();

/// Tells the subscriber, and finalises CUPTI: no callback follows, not even the exit of the call under way.
void fail_fatally(CUptiResult result, const char* message);

}  // namespace sim
