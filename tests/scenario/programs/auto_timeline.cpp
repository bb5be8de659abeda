// Three steps of two template instances and a plain kernel, on two streams. With "linger" it then stays
// alive until it is killed.
#include <unistd.h>

#include <string>

#include "kernels.hpp"
#include "kprof/range.hpp"

int main(int count, char** arguments) {
  using scenario::Idle;
  cudaStream_t side = nullptr;
  if (cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking) != cudaSuccess) return 1;
  for (int step = 0; step < 3; ++step) {
    const kprof::Range outer("step");
    {
      const kprof::Range inner("\"tiles\"\n\xff");
      scenario::launch(Idle::tile32, 4, 64);
      scenario::launch(Idle::tile64, 4, 64);
    }
    scenario::launch(Idle::first, 2 + step / 2, 32, side);
  }
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  if (count > 1 && arguments[1] == std::string("linger")) sleep(120);
  return 0;
}
