// What tracing and PM sampling do where NVIDIA does not say.
#include <future>

#include "lab.hpp"
#include "text/strings.hpp"

using namespace gpu;
using namespace lab;
using namespace scenario;

// kprof makes no sampling call during a capture, and so needs room for all the samples of a long one.
TEST_CASE("ask whether samples can be decoded during a capture") {
  open_gpu();
  cudaStream_t stream = new_stream();
  int* counter = zeroed_ints(1);
  nvidia::PmSampler sampler(sampling_plan());
  for (const auto& [name, mode] : {std::pair("relaxed", cudaStreamCaptureModeRelaxed),
                                   std::pair("thread-local", cudaStreamCaptureModeThreadLocal),
                                   std::pair("global", cudaStreamCaptureModeGlobal)}) {
    const std::string capture = std::string("a ") + name + " capture";
    CUDA_OK(cudaStreamBeginCapture(stream, mode));
    CUDA_OK(launch_count(counter, stream));
    observe("Decode on another thread during " + capture, [&] {
      nvidia::Samples samples;
      std::async(std::launch::async, [&] { sampler.decode(samples); }).get();
      return kprof::text::counted(samples.spans.size(), "sample");
    });
    cudaGraph_t graph = nullptr;
    figure("After an attempt to decode PM samples, ", capture, " ends with ",
           cudaGetErrorName(cudaStreamEndCapture(stream, &graph)));
    cudaGetLastError();
  }
}

TEST_CASE("ask the correlation ids of a graph that is traced again") {
  open_gpu();
  cudaStream_t stream = new_stream();
  cudaGraphExec_t graph = counting_graph(stream, zeroed_ints(1), 2);
  static std::uint32_t launch_id = 0;
  listen(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch,
         [](const void* data) { launch_id = static_cast<const CUpti_CallbackData*>(data)->correlationId; });
  for (int round = 1; round <= 3; ++round) {
    observe("trace " + std::to_string(round), [&] {
      Trace trace;
      CUDA_OK(cudaGraphLaunch(graph, stream));
      std::string text = "the launch has id " + std::to_string(launch_id);
      for (const auto& kernel : trace.take_kernels())
        text += ", a kernel of graph " + std::to_string(kernel.graph) + " has " +
                std::to_string(kernel.correlation);
      trace.trace.disable();
      return text;
    });
  }
}
