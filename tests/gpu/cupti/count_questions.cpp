// What the counts themselves come to.
#include "base/text/strings.hpp"
#include "lab.hpp"
#include "nvidia/counters/range_profiler.hpp"

using namespace gpu;
using namespace lab;
using namespace scenario;

namespace {

std::string listed(const nvidia::CounterConfig& config, const nvidia::Bytes& image, std::size_t index = 0) {
  const std::vector<double> values = values_of(config, image, index);
  Names parts;
  for (std::size_t i = 0; i < values.size(); ++i)
    parts.push_back(config.metrics()[i] + " " + kprof::text::fixed(values[i], 1));
  return kprof::text::join(parts, ", ");
}

// 128 blocks of 8 warps, for about a millisecond.
void multiply_and_wait() {
  static float* const out = device_memory(std::size_t{128} * block_threads * sizeof(float));
  CUDA_OK(launch_multiply_add(out, 128, 1 << 19));
  CUDA_OK(cudaDeviceSynchronize());
}

}  // namespace

TEST_CASE("ask the combiner") {
  open_gpu();
  multiply_and_wait();
  Names metrics = one_pass();
  metrics.insert(metrics.end(), {"smsp__inst_executed.sum.per_second", "sm__cycles_active.max"});
  Profiler profiler({metrics});
  profiler.run_passes([&] {
    for (const auto& [name, launches] : {std::pair("one", 1), std::pair("three", 3), std::pair("four", 4)}) {
      profiler.push(name);
      for (int i = 0; i < launches; ++i) multiply_and_wait();
      profiler.pop();
    }
  });
  answer(profiler.result("combiner_parts"));
  answer("four launches in one range: ", listed(profiler.config(), profiler.image(), 2));
  observe("one and three, summed", [&] {
    nvidia::RangeSum sum;
    sum.add(profiler.image(), 0);
    sum.add(profiler.image(), 1);
    save_image("combiner_sum", sum.image());
    return listed(profiler.config(), sum.image());
  });
}

TEST_CASE("ask application replay beside user replay") {
  open_gpu();
  multiply_and_wait();
  const auto config = std::make_shared<nvidia::CounterConfig>(nvidia::chip_name(0), many_passes(),
                                                              nvidia::CounterApi::range_profiler);
  const auto one_pass_of = [](auto& profiler) {
    profiler.start();
    profiler.push("work");
    multiply_and_wait();
    profiler.pop();
    return profiler.stop();
  };
  observe("user replay", [&] {
    Profiler profiler({many_passes()});
    for (int pass = 0; pass < config->passes(); ++pass) one_pass_of(profiler);
    profiler.decode();
    save_image("user_replay", profiler.image());
    return listed(*config, profiler.image());
  });
  observe("application replay, with a new profiler for each pass", [&] {
    std::optional<nvidia::ReplayPosition> carried;
    nvidia::Bytes image;
    for (int pass = 0; pass < config->passes(); ++pass) {
      nvidia::RangeProfiler profiler(
          {nvidia::current_context(), config, nvidia::RangeMode::application_replay}, carried);
      one_pass_of(profiler);
      profiler.decode();
      carried = profiler.position();
      image = profiler.image();
    }
    save_image("application_replay", image);
    return listed(*config, image);
  });
}

TEST_CASE("ask the warps of each kind of work") {
  open_gpu();
  constexpr std::size_t mebibyte = 1 << 20;
  float* memory = device_memory(2 * mebibyte);
  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {2, 1, 1};
  const cudaLaunchConfig_t clustered{6, 64, 0, nullptr, &cluster, 1};
  const void* kernel = address(Idle::first);
  const std::vector<std::pair<std::string, std::function<cudaError_t()>>> kinds{
      {"nothing", [] { return cudaSuccess; }},
      {"6 blocks of 64 threads (12 warps)", [] { return launch(Idle::first, 6, 64); }},
      {"6 blocks of 33 threads (12 warps)", [] { return launch(Idle::first, 6, 33); }},
      {"12 warps, cooperative",
       [&] { return cudaLaunchCooperativeKernel(kernel, 6, 64, nullptr, 0, nullptr); }},
      {"12 warps, in clusters of 2 blocks", [&] { return cudaLaunchKernelExC(&clustered, kernel, nullptr); }},
      {"the first launch of a kernel of 12 warps", [] { return launch(Idle::third, 6, 64); }},
      {"a memset of 4 bytes", [&] { return cudaMemset(memory, 1, 4); }},
      {"a memset of 1 MiB", [&] { return cudaMemset(memory, 1, mebibyte); }},
      {"a copy of 1 MiB on the device",
       [&] {
         return cudaMemcpy(memory, memory + mebibyte / sizeof(float), mebibyte, cudaMemcpyDeviceToDevice);
       }},
  };
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    observe(kinds[i].first, [&] {
      Profiler profiler;
      cudaError_t result = cudaSuccess;
      profiler.run_passes([&] {
        profiler.push("work");
        result = kinds[i].second();
        cudaGetLastError();
        CUDA_OK(cudaDeviceSynchronize());
        profiler.pop();
      });
      return result == cudaSuccess ? profiler.result("warps_" + std::to_string(i)) : cudaGetErrorName(result);
    });
  }
}
