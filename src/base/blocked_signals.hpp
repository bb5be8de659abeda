#pragma once

#include <pthread.h>

#include <csignal>
#include <initializer_list>

namespace kprof::base {

/// Blocks the program's signals on this thread for a scope;
/// any that arrive meanwhile are delivered afterwards. A new thread inherits its creator's mask,
/// so hold one while starting a thread, or while making a call in which CUPTI may start one.
/// Such a thread then never takes a signal that the program meant for its own.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t blocked;
    sigfillset(&blocked);
    // Blocking these would only hide a crash from the program's handler.
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous_);
  }
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;

 private:
  sigset_t previous_{};
};

}  // namespace kprof::base
