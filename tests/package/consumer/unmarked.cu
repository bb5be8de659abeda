// Names nothing of kprof's, so only kprof::auto's own means can keep it in the program.
#include <cuda_profiler_api.h>

__global__ void work() {}

int main() {
  cudaProfilerStart();
  work<<<5, 32>>>();
  cudaDeviceSynchronize();
  cudaProfilerStop();
}
