#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "kernels.hpp"
#include "kprof/kprof.hpp"
#include "simulator/control.hpp"
#include "support/errors.hpp"

// Each case runs in a process of its own. Tags at the end of its name keep it to the simulator and set that
// up: [sim], [device=h100+h100], [fault=no_permission], [playback=launches/x.json]. The rest also run on a
// GPU.

#define CUDA_OK(call) REQUIRE((call) == cudaSuccess)

namespace scenario {

/// Launches `blocks` warps.
inline void run(Idle kernel, unsigned blocks = 1, cudaStream_t stream = nullptr) {
  CUDA_OK(launch(kernel, blocks, 32, stream));
}

inline void create_context() { CUDA_OK(cudaFree(nullptr)); }

inline cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  CUDA_OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

/// Ends the stream's capture.
inline cudaGraphExec_t instantiate(cudaStream_t capturing) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  CUDA_OK(cudaStreamEndCapture(capturing, &graph));
  CUDA_OK(cudaGraphInstantiate(&executable, graph, 0));
  return executable;
}

/// A graph of kernels of two warps each.
inline cudaGraphExec_t graph_of(unsigned kernels, cudaStream_t stream) {
  CUDA_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (unsigned i = 0; i < kernels; ++i) run(Idle::first, 2, stream);
  return instantiate(stream);
}

inline int* zeroed_ints(std::size_t count) {
  void* memory = nullptr;
  CUDA_OK(cudaMalloc(&memory, count * sizeof(int)));
  CUDA_OK(cudaMemset(memory, 0, count * sizeof(int)));
  CUDA_OK(cudaDeviceSynchronize());
  return static_cast<int*>(memory);
}

/// Calls `action(i)` on `count` threads at once, and waits for them.
template <class Action>
void on_threads(int count, Action action) {
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) threads.emplace_back(action, i);
  for (std::thread& thread : threads) thread.join();
}

inline double warps(const kprof::Record& record) { return record["sm__warps_launched.sum"]; }
inline std::string status(const kprof::Record& record) { return kprof::to_string(record.status()); }

inline kprof::LaunchInfo launch_of(const kprof::Record& record) {
  return record.launch().value_or(kprof::LaunchInfo{});
}

/// The message and fix of the first diagnostic with this code, or nothing.
inline std::string diagnostic(const kprof::Report& report, const std::string& code) {
  for (const auto& entry : report.diagnostics()) {
    if (entry.code == code) return entry.message + " " + entry.fix;
  }
  return {};
}

inline std::vector<kprof::Record> of_kind(const kprof::Report& report, kprof::Kind kind) {
  std::vector<kprof::Record> records;
  std::copy_if(report.records().begin(), report.records().end(), std::back_inserter(records),
               [&](const kprof::Record& record) { return record.kind() == kind; });
  return records;
}

using Names = std::vector<std::string>;

/// Of the report's records, or of those of one kind, in their order.
inline Names full_names(const kprof::Report& report, std::optional<kprof::Kind> kind = std::nullopt) {
  Names names;
  for (const kprof::Record& record : kind ? of_kind(report, *kind) : report.records())
    names.push_back(record.full_name());
  return names;
}

}  // namespace scenario
