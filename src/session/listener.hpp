#pragma once

#include "nvidia/callbacks/subscriber.hpp"

namespace kprof::session {

/// Passes what the program does on to the running engine. It is never destroyed, and lets no exception out.
nvidia::Listener& listener();

}  // namespace kprof::session
