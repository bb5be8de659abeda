#pragma once

#include <mutex>
#include <optional>

#include "collect/core/collector.hpp"
#include "collect/core/counter_health.hpp"
#include "collect/core/watchdog.hpp"
#include "collect/sync/arbiter.hpp"
#include "collect/sync/captures.hpp"
#include "nvidia/trouble.hpp"

namespace kprof::collect {

/// What the collectors of one session share.
struct Services {
  Recorder& recorder;
  Captures& captures;
  Watchdog watchdog{recorder};
  CounterHealth health{};
  Arbiter arbiter{};
};

/// Thrown in place of a call that would break a stream capture.
class CaptureOpen : public nvidia::Trouble {
 public:
  CaptureOpen();
};

/// While it exists, a context is current, idle and closed to launches, and no capture can begin.
class Boundary {
 public:
  /// `name` is the range or kernel that waits. Throws CaptureOpen, before any call, or nvidia::Trouble.
  Boundary(Services& services, Context& context, const std::string& name);

 private:
  Captures::Permit permit_;
  std::optional<nvidia::ScopedContext> current_;
  std::unique_lock<LaunchLock> alone_;
};

}  // namespace kprof::collect
