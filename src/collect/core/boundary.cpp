#include "collect/core/boundary.hpp"

#include "nvidia/lifetime.hpp"

namespace kprof::collect {

CaptureOpen::CaptureOpen()
    : Trouble({"stream_capture", "a stream capture was open, and measuring would have broken it",
               "Put the range around the graph's launch instead."}) {}

Boundary::Boundary(Services& services, Context& context, const std::string& name)
    : pass_(services.captures), alone_(context.gate, std::defer_lock) {
  if (const Diagnostic* fatal = nvidia::fatal_error()) throw nvidia::Trouble(*fatal);
  if (!pass_) throw CaptureOpen();
  current_.emplace(context.handle);
  const Watchdog::Watch watch(services.watchdog, name);
  if (context.dying) {
    alone_.lock();
    return;
  }
  // Drain with the gate open: a running kernel may be waiting for one that another thread has yet to launch.
  // Only against threads that never stop launching is the last wait made with the gate shut.
  for (int tries_left = 2; tries_left >= 0; --tries_left) {
    const Gate::Traffic traffic = context.gate.traffic();
    nvidia::synchronise();
    alone_.lock();
    if (context.gate.traffic() == traffic) return;
    if (tries_left != 0) alone_.unlock();
  }
  nvidia::synchronise();
}

}  // namespace kprof::collect
