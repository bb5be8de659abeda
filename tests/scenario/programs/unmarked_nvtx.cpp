// A program with no kprof code, and the NVTX ranges step{ attn{first} mlp{second} }, of 3 warps and 5.
#include <nvtx3/nvToolsExt.h>

#include "kernels.hpp"

int main() {
  nvtxRangePushA("step");
  nvtxRangePushA("attn");
  scenario::launch(scenario::Idle::first, 3);
  nvtxRangePop();
  nvtxRangePushA("mlp");
  scenario::launch(scenario::Idle::second, 5);
  nvtxRangePop();
  nvtxRangePop();
  return cudaDeviceSynchronize();
}
