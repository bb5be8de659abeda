#include "collect/engine/exit.hpp"

#include <unistd.h>
#include <unwind.h>

#include <array>
#include <csignal>
#include <memory>
#include <system_error>

#include "base/mutex.hpp"
#include "base/periodic_thread.hpp"
#include "nvidia/lifetime.hpp"

namespace kprof::collect {
namespace {

struct ExitThread {
  base::Mutex mutex;
  std::shared_ptr<base::PeriodicThread> worker KPROF_GUARDED_BY(mutex);
};

// In static storage that is never destroyed, so that neither a first use nor the exit touches the heap.
ExitThread& exit_thread() {
  alignas(ExitThread) static std::array<unsigned char, sizeof(ExitThread)> storage;
  static auto* const only = new (storage.data()) ExitThread;
  return *only;
}

constexpr std::chrono::seconds patience{5};

// The signal has probably interrupted malloc or free. `exit` frees its list of handlers, which CUPTI and
// kprof have made long, and would then wait for good for the heap's lock.
void end_process_soon(int status) {
  static volatile std::sig_atomic_t exit_status = 0;
  exit_status = status;
  static_cast<void>(std::signal(SIGALRM, [](int) { _exit(exit_status); }));
  sigset_t alarms;
  sigemptyset(&alarms);
  sigaddset(&alarms, SIGALRM);
  pthread_sigmask(SIG_UNBLOCK, &alarms, nullptr);
  alarm(patience.count());
}

}  // namespace

void prepare_for_exit() {
  const nvidia::SetUp of_cuda;
  ExitThread& thread = exit_thread();
  const base::Lock lock(thread.mutex);
  try {
    if (!thread.worker)
      thread.worker =
          std::make_shared<base::PeriodicThread>("kprof-exit", std::chrono::milliseconds(250), [] {});
  } catch (const std::system_error&) {
    // With no thread to spare, an exit from a signal handler leaves the journal in place of the report.
  }
}

void stop_exit_thread() {
  std::shared_ptr<base::PeriodicThread> worker;  // it is joined after the lock is gone
  ExitThread& thread = exit_thread();
  const base::Lock lock(thread.mutex);
  worker.swap(thread.worker);
}

bool in_signal_handler() {
  bool found = false;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* result) {
        int was_interrupted = 0;
        _Unwind_GetIPInfo(frame, &was_interrupted);
        *static_cast<bool*>(result) = was_interrupted != 0;
        return was_interrupted != 0 ? _URC_END_OF_STACK : _URC_NO_REASON;
      },
      &found);
  return found;
}

bool run_on_exit_thread(void (*task)(), int status) {
  std::shared_ptr<base::PeriodicThread> worker;
  {
    ExitThread& thread = exit_thread();
    const base::Lock lock(thread.mutex);
    worker = thread.worker;
  }
  if (!worker) return false;
  if (worker->run(task, patience)) return true;
  end_process_soon(status);
  return false;
}

}  // namespace kprof::collect
