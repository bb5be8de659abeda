// Hosts that kprof must leave alone. Each runs three ranges, and then does as its argument says:
//
//   sigwait       blocks SIGTERM, sends it to itself and waits for it
//   pthread_exit  ends the main thread, while another goes on for a moment
//   worker        ends by _exit, as a pool's worker does, after one more range whose kernel still runs
//   busy_worker   ends by _exit after 197 more ranges, as fast as they come
#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <string>
#include <thread>

#include "kernels.hpp"
#include "kprof/range.hpp"

namespace {

void task(bool waits) {
  const kprof::Range range("task");
  scenario::launch(scenario::Idle::first);
  if (waits) cudaDeviceSynchronize();
}

void wait_for_sigterm() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  kill(getpid(), SIGTERM);
  int received = 0;
  sigwait(&signals, &received);
  std::puts("clean shutdown");
}

}  // namespace

int main(int count, char** arguments) {
  const std::string ending = count > 1 ? arguments[1] : "";
  for (int i = 0; i < 3; ++i) task(true);
  if (ending == "sigwait") wait_for_sigterm();
  if (ending == "pthread_exit") {
    std::thread([] {
      std::this_thread::sleep_for(std::chrono::milliseconds(300));
      task(true);
      std::puts("last thread ends");
    }).detach();
    pthread_exit(nullptr);
  }
  if (ending == "worker") {
    task(false);
    _exit(0);
  }
  if (ending == "busy_worker") {
    for (int i = 0; i < 197; ++i) task(true);
    _exit(0);
  }
  return 0;
}
