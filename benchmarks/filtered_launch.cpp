// What kprof does in the four callbacks of a runtime launch that its filter leaves out. They are made
// here, as CUPTI makes them, so that neither CUPTI's time nor the simulator's is in the figure.
#include <benchmark/benchmark.h>
#include <cupti.h>

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <unordered_map>

#include "figures.hpp"
#include "kprof/kprof.hpp"
#include "nvidia/callbacks/callbacks.hpp"
#include "session/listener.hpp"
#include "simulator/control.hpp"

namespace {

std::atomic<std::uint64_t> allocations{0};

// Launches of 64 kernels in turn, so that one handle is not all that is looked up.
class alignas(128) Launches {
 public:
  Launches(kprof::nvidia::ContextHandle context, std::size_t name_length, std::uint32_t context_id) {
    for (std::size_t i = 0; i < names_.size(); ++i)
      names_[i] = "k" + std::to_string(100 + i) + std::string(name_length - 4, 'x');
    arguments_ = {nullptr, 8, 1, 1, 128, 1, 1, 0, nullptr, nullptr, nullptr};
    data_.functionParams = &arguments_;
    data_.functionReturnValue = &result_;
    data_.context = context;
    data_.contextUid = context_id;
  }

  void* next_handle() { return &names_[++data_.correlationId % names_.size()]; }

  void launch() {
    void* handle = next_handle();
    arguments_.f = static_cast<CUfunction>(handle);
    data_.symbolName = static_cast<std::string*>(handle)->c_str();
    call_back(CUPTI_API_ENTER, CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000);
    call_back(CUPTI_API_ENTER, CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel);
    call_back(CUPTI_API_EXIT, CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel);
    call_back(CUPTI_API_EXIT, CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000);
  }

 private:
  void call_back(CUpti_ApiCallbackSite site, CUpti_CallbackDomain domain, CUpti_CallbackId id) {
    data_.callbackSite = site;
    kprof::nvidia::dispatch_callback(listener_, domain, id, &data_);
  }

  kprof::nvidia::Listener& listener_ = kprof::session::listener();
  std::array<std::string, 64> names_;
  cuLaunchKernel_params arguments_{};
  CUresult result_ = CUDA_SUCCESS;
  CUpti_CallbackData data_{};
};

void measure(const std::string& what, const kprof::KernelFilter& filter, std::size_t name_length) {
  kprof::Session session(kprof::Options().mode(kprof::Mode::kernels).filter(filter).device(0));
  Launches launches(kprof::nvidia::retain_primary_context(0), name_length, 0);
  const kprof::Range range("step");
  std::mutex mutex;
  std::unordered_map<void*, int> map;
  for (int i = 0; i < 64; ++i) map[launches.next_handle()] = i;
  for (int i = 0; i < 64; ++i) launches.launch();

  const auto times = figures::side_by_side(
      200'000, [&] { launches.launch(); },
      [&] {
        void* handle = launches.next_handle();
        const std::lock_guard lock(mutex);
        benchmark::DoNotOptimize(map.find(handle)->second);
      });
  figures::print_ratio(what + ", against a mutex-guarded unordered_map lookup", times, "ns", 15);

  // Both threads run for the whole of each round.
  Launches on_second_gpu(kprof::nvidia::retain_primary_context(1), name_length, 1);
  const auto round = [](Launches& each) {
    for (int i = 0; i < 200'000; ++i) each.launch();
  };
  const auto on_two_threads = [&] {
    std::thread second([&] {
      const kprof::nvidia::ScopedContext current(kprof::nvidia::retain_primary_context(1));
      const kprof::Range own("step");
      round(on_second_gpu);
    });
    round(launches);
    second.join();
  };
  const auto [two, one] = figures::side_by_side(1, on_two_threads, [&] { round(launches); });
  figures::print_ratio("  on each of two threads with a GPU each, against one",
                       {two / 200'000, one / 200'000}, "ns", 2);

  const double memory_before = figures::resident_megabytes();
  simulator::reset_calls();
  allocations = 0;
  for (int i = 0; i < 10'000'000; ++i) launches.launch();
  const std::uint64_t allocated = allocations;
  figures::print_none("  allocations in ten million", allocated);
  figures::print_none("  CUDA and CUPTI calls in ten million", simulator::calls("*"));
  figures::print_ratio("  memory after ten million, against before",
                       {figures::resident_megabytes(), memory_before}, "MB", 1.01);
}

}  // namespace

void* operator new(std::size_t size) {
  allocations.fetch_add(1, std::memory_order_relaxed);
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

int main() {
  setenv("KPROF_SIM_DEVICE", "h100,h100", 1);
  std::thread([] {}).join();  // as in any CUDA program; glibc's locks cheat while there is one thread
  measure("A launch filtered out by its name of 10 characters", kprof::KernelFilter("regex:gemm"), 10);
  measure("A launch filtered out by its name of 5,000 characters", kprof::KernelFilter("regex:gemm"), 5000);
  measure("A launch whose name matches, after count is used up", kprof::KernelFilter("regex:^k").count(1),
          5000);
  measure("A launch whose name matches, left out by skip",
          kprof::KernelFilter("regex:^k").skip(1'000'000'000), 5000);
}
