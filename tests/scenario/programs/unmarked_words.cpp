// A program with no kprof code, for `kprof run`. It does what its arguments say, in order.
//
//   +NAME, -        push an NVTX range, pop one
//   KERNEL:N        launch N warps of first, second, third, tile32, tile64 or nccl
//   graph           the next launch is captured, and runs as a graph
//   rank            launch 1,000 warps of `first` for this rank and for each rank below it
//   input           read a number from standard input, and launch that many warps of `first`
//   pause           print "ready", and wait for a signal
//   wait            cudaDeviceSynchronize
//   worker          a forked child does the rest, and then calls _exit, as a pool's workers do
//   exit:N          exit with that status
//
// Any other word is printed.
#include <nvtx3/nvToolsExt.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "kernels.hpp"

namespace {

using scenario::Idle;

void launch_in_graph(Idle kernel, unsigned warps) {
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  scenario::launch(kernel, warps, 32, stream);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiateWithFlags(&executable, graph, 0);
  cudaGraphLaunch(executable, stream);
}

unsigned own_rank() {
  for (const char* variable : {"RANK", "OMPI_COMM_WORLD_RANK"}) {
    if (const char* rank = std::getenv(variable)) return std::stoi(rank);
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, Idle> kernels{{"first", Idle::first},   {"second", Idle::second},
                                            {"third", Idle::third},   {"tile32", Idle::tile32},
                                            {"tile64", Idle::tile64}, {"nccl", Idle::nccl}};
  bool next_is_graph = false;
  bool is_worker = false;
  for (const std::string& word : std::vector<std::string>(argv + 1, argv + argc)) {
    const std::string head = word.substr(0, word.find(':'));
    const auto number = [&] { return std::stoi(word.substr(head.size() + 1)); };
    if (const auto kernel = kernels.find(head); kernel != kernels.end()) {
      if (next_is_graph) launch_in_graph(kernel->second, number());
      if (!std::exchange(next_is_graph, false)) scenario::launch(kernel->second, number());
    } else if (word[0] == '+') {
      nvtxRangePushA(word.c_str() + 1);
    } else if (word == "-") {
      nvtxRangePop();
    } else if (word == "graph") {
      next_is_graph = true;
    } else if (word == "rank") {
      scenario::launch(Idle::first, 1000 * (own_rank() + 1));
    } else if (word == "input") {
      if (unsigned warps = 0; std::cin >> warps) scenario::launch(Idle::first, warps);
    } else if (word == "pause") {
      std::cout << "ready" << std::endl;
      pause();
    } else if (word == "wait") {
      cudaDeviceSynchronize();
    } else if (word == "worker") {
      is_worker = fork() == 0;
      if (!is_worker) return wait(nullptr) > 0 ? 0 : 1;
    } else if (head == "exit") {
      return number();
    } else {
      std::cout << word << '\n';
    }
  }
  if (is_worker) _exit(0);
}
