// What tracing and PM sampling do where NVIDIA does not say.
#include <future>

#include "base/text/strings.hpp"
#include "driver.hpp"
#include "lab.hpp"

using namespace gpu;
using namespace lab;
using namespace scenario;

namespace {

// Calls `action` while another thread has a capture open. Returns what ending the capture gives.
cudaError_t during_capture(cudaStreamCaptureMode mode, const std::function<void()>& action) {
  std::promise<void> opened;
  const std::future<void> is_open = opened.get_future();
  std::future<cudaError_t> ended;
  std::promise<void> acted;  // declared last, so that an exception from `action` releases the thread first
  ended = std::async(std::launch::async, [&, done = acted.get_future()] {
    cudaStream_t stream = nullptr;
    cudaError_t result = cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    if (result == cudaSuccess) result = cudaStreamBeginCapture(stream, mode);
    if (result == cudaSuccess) result = launch(Idle::first, 1, 32, stream);
    opened.set_value();
    done.wait();
    cudaGraph_t graph = nullptr;
    return result == cudaSuccess ? cudaStreamEndCapture(stream, &graph) : result;
  });
  is_open.wait();
  action();
  acted.set_value();
  return ended.get();
}

}  // namespace

// kprof makes no sampling call during a capture, and so needs room for all the samples of a long one.
TEST_CASE("ask whether samples can be decoded during a capture") {
  open_gpu();
  DRIVER_OK(cuCtxSetCurrent, nullptr);  // as on kprof's sampling thread
  nvidia::PmSampler sampler(sampling_plan());
  std::string endings;
  for (const auto& [name, mode] : {std::pair("relaxed", cudaStreamCaptureModeRelaxed),
                                   std::pair("thread-local", cudaStreamCaptureModeThreadLocal),
                                   std::pair("global", cudaStreamCaptureModeGlobal)}) {
    const std::string capture = name;
    const cudaError_t result = during_capture(mode, [&] {
      observe("Decode during a " + capture + " capture", [&] {
        nvidia::Samples samples;
        sampler.make_room();
        sampler.decode(samples);
        return kprof::text::counted(samples.spans.size(), "sample");
      });
    });
    answer("the capture ends with ", cudaGetErrorName(result));
    endings += (endings.empty() ? "" : ", ") + capture + " " + cudaGetErrorName(result);
  }
  figure("How captures end after an attempt to decode PM samples: ", endings);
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
