#include "collect/thread_state.hpp"

#include <pthread.h>

namespace kprof::collect {
namespace {

thread_local ThreadState* state_of_thread = nullptr;

[[gnu::noinline]] ThreadState& make_thread_state() {
  static std::atomic<ThreadId> last_id{0};
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void*) { delete std::exchange(state_of_thread, nullptr); });
    return made;
  }();
  state_of_thread = new ThreadState;
  state_of_thread->id = ++last_id;
  pthread_setspecific(key, state_of_thread);
  return *state_of_thread;
}

}  // namespace

ThreadState& this_thread() { return state_of_thread != nullptr ? *state_of_thread : make_thread_state(); }

}  // namespace kprof::collect
