// A pre-fork server with no kprof code. With `early` it forks two workers before any CUDA call, the second by
// way of a process that only forks again. With `late` it uses CUDA first, and forks one.
#include <cuda_profiler_api.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

#include "kernels.hpp"

namespace {

void serve(unsigned warps) {
  cudaProfilerStart();
  scenario::launch(scenario::Idle::first, warps);
  scenario::launch(scenario::Idle::second, warps);
  cudaDeviceSynchronize();
  cudaProfilerStop();
}

template <class Action>
void in_child(Action action) {
  if (fork() == 0) {
    action();
    std::exit(0);
  }
  int status = 0;
  if (wait(&status) < 0 || status != 0) std::exit(1);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1 && std::string(argv[1]) == "late") serve(1);
  in_child([] { serve(2); });
  if (argc > 1 && std::string(argv[1]) == "early") in_child([] { in_child([] { serve(3); }); });
}
