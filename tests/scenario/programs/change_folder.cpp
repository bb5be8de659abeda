// Changes its current folder before it first uses CUDA.
#include <unistd.h>

#include "kernels.hpp"
#include "kprof/kprof.hpp"

int main(int argc, char** argv) {
  if (argc != 2 || chdir(argv[1]) != 0) return 1;
  const kprof::Range range("moved");
  scenario::launch(scenario::Idle::first, 1);
}
