// One rank of a job. Rank r launches r + 1 warps, so its record can be told from the others'.

#include <cstdlib>
#include <kprof/range.hpp>
#include <string>

#include "kernels.hpp"

int main() {
  const char* rank = std::getenv("OMPI_COMM_WORLD_RANK");
  const kprof::Range range("step");
  const cudaError_t launched =
      scenario::launch(scenario::Idle::first, rank == nullptr ? 1 : std::stoi(rank) + 1);
  return launched == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
