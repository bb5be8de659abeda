#include "lab.hpp"

#include <grp.h>
#include <unistd.h>

#include <fstream>
#include <map>

#include "base/text/settings.hpp"
#include "metrics/resolve.hpp"

namespace lab {
namespace {

// Never destroyed, since callbacks may come during exit.
auto& hearers() {
  static auto* const all = new std::map<std::pair<int, CUpti_CallbackId>, std::function<void(const void*)>>;
  return *all;
}

void CUPTIAPI on_callback(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                          const void* data) {
  thread_local bool inside = false;
  if (std::exchange(inside, true)) return;
  try {
    hearers().at({domain, id})(data);
  } catch (const std::exception& error) {
    gpu::answer("inside the callback: ", nvidia::diagnose(error).message);
  }
  inside = false;
}

CUpti_SubscriberHandle subscription() {
  static CUpti_SubscriberHandle handle = nullptr;
  if (handle != nullptr) return handle;
  nvidia::require_driver();
  KPROF_CUPTI(cuptiSubscribe)(&handle, on_callback, nullptr);
  return handle;
}

}  // namespace

void subscribe() { subscription(); }

void listen(CUpti_CallbackDomain domain, CUpti_CallbackId id, std::function<void(const void*)> hear) {
  hearers()[{domain, id}] = std::move(hear);
  KPROF_CUPTI(cuptiEnableCallback)(1U, subscription(), domain, id);
}

void in_launches(const std::function<void(bool)>& action) {
  listen(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, [action](const void* data) {
    action(static_cast<const CUpti_CallbackData*>(data)->callbackSite == CUPTI_API_ENTER);
  });
}

void open_gpu() {
  subscribe();
  scenario::create_context();
  nvidia::initialise_profiler();
  gpu::load_kernels();
}

bool give_up_root() {
  constexpr uid_t nobody = 65534;
  // Loaded now, because their folders may be closed to that user.
  nvidia::require_driver();
  nvidia::cupti_version();
  simulator::set_fault("no_permission");
  if (simulator::present() || geteuid() != 0) return true;
  return setgroups(0, nullptr) == 0 && setgid(nobody) == 0 && setuid(nobody) == 0;
}

void observe(const std::string& label, const std::function<std::string()>& experiment) {
  std::cout << "trying: " << label << std::endl;
  try {
    gpu::answer(label, ": ", experiment());
  } catch (const nvidia::Trouble& refusal) {
    gpu::answer(label, ": ", refusal.diagnostic().message);
  }
}

void save_image(const std::string& name, const nvidia::Bytes& image) {
  const auto folder = kprof::text::variable("GPU_KIT_IMAGES");
  if (!folder) return;
  std::ofstream file(*folder + "/" + name + ".image", std::ios::binary);
  file.write(reinterpret_cast<const char*>(image.data()), static_cast<std::streamsize>(image.size()));
  CHECK(file.flush().good());
}

Names one_pass() {
  return {"sm__warps_launched.sum", "gpu__time_duration.sum",
          "sm__cycles_active.avg.pct_of_peak_sustained_elapsed"};
}

Names many_passes() {
  Names names = one_pass();
  names.insert(names.end(), {"smsp__inst_executed.sum", "sm__throughput.avg.pct_of_peak_sustained_elapsed"});
  return names;
}

std::vector<double> values_of(const nvidia::CounterConfig& config, const nvidia::Bytes& image,
                              std::size_t index) {
  std::vector<double> values(config.metrics().size());
  config.evaluate(image, index, values.data());
  return values;
}

nvidia::SamplingPlan sampling_plan(std::size_t buffer_mebibytes) {
  const std::string chip = nvidia::chip_name(0);
  return {0,
          kprof::metrics::resolve_curves(chip)->all,
          nvidia::samples_by_cycles(chip),
          50'000,
          buffer_mebibytes << 20,
          256};
}

void Trace::receive(const nvidia::ActivityBatch& batch) noexcept {
  if (batch.error) failed_ = true;
  const std::lock_guard lock(mutex_);
  std::copy_if(batch.activities.begin(), batch.activities.end(), std::back_inserter(kernels_),
               [](const nvidia::Activity& activity) { return activity.kind == kprof::Kind::kernel; });
}

std::vector<nvidia::Activity> Trace::take_delivered() {
  const std::lock_guard lock(mutex_);
  return std::exchange(kernels_, {});
}

std::vector<nvidia::Activity> Trace::take_kernels() {
  CUDA_OK(cudaDeviceSynchronize());
  trace.flush(true);
  return take_delivered();
}

}  // namespace lab
