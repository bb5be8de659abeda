#include "session/thread_state.hpp"

#include <pthread.h>

#include <atomic>
#include <utility>

#include "base/periodic_thread.hpp"
#include "nvidia/lifetime.hpp"
#include "session/nvtx_in.hpp"

namespace kprof::session {
namespace {

thread_local ThreadState* state_of_thread = nullptr;

// `exit` destroys the calling thread's thread_local objects before it runs any exit handler. So does the end
// of a thread, which then goes on to `end_thread`.
struct BeforeExitHandlers {
  ~BeforeExitHandlers() { nvidia::hold_back_set_ups(); }
};

void end_thread(void* /*state*/) {
  nvidia::allow_set_ups();
  if (state_of_thread != nullptr) abandon_nvtx_ranges(*state_of_thread);
  delete std::exchange(state_of_thread, nullptr);
}

ThreadState& make_thread_state() {
  static std::atomic<collect::ThreadId> last_id{0};
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, end_thread);
    return made;
  }();
  state_of_thread = new ThreadState;
  state_of_thread->id = ++last_id;
  state_of_thread->in_kprof = base::PeriodicThread::runs_this_thread();
  pthread_setspecific(key, state_of_thread);
  return *state_of_thread;
}

// The main thread may return from `main` without ever having used kprof, while other threads do.
[[gnu::constructor]] void know_the_loading_thread() { this_thread(); }

}  // namespace

ThreadState& this_thread() {
  if (state_of_thread != nullptr) return *state_of_thread;
  static thread_local const BeforeExitHandlers hook;
  return make_thread_state();
}

ThreadState& this_thread_at_exit() {
  return state_of_thread != nullptr ? *state_of_thread : make_thread_state();
}
ThreadState* this_thread_if_known() { return state_of_thread; }

}  // namespace kprof::session
