// Setting the profiler up, and what the Range Profiler and the sampler share.
#include <cupti_profiler_target.h>
#include <cupti_target.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "core/faults.hpp"
#include "core/image.hpp"
#include "core/teardown.hpp"
#include "cupti/entry.hpp"

namespace sim {
namespace {

constexpr std::string_view kAvailabilityMagic = "KPROFSIM counters of ";
constexpr size_t kAvailabilityBytes = 64;

bool profiler_initialised = false;

bool architecture_supported(const Gpu& gpu) {
  return !has(Fault::unsupported_gpu) && gpu.major * 10 + gpu.minor >= 75;
}

}  // namespace

void check_profiler_initialised() {
  check_cupti_usable();
  if (!profiler_initialised) violation("cuptiProfilerInitialize has not succeeded");
}

CUptiResult counter_access(const Device& device) {
  if (!architecture_supported(device.gpu)) return refuse(CUPTI_ERROR_NOT_SUPPORTED);
  return has(Fault::no_permission) ? refuse(CUPTI_ERROR_INSUFFICIENT_PRIVILEGES) : CUPTI_SUCCESS;
}

bool counters_in_use(const Device& device) {
  for (const Context& context : machine().contexts) {
    if (context.device == &device && context.profiler != nullptr) return true;
  }
  return device.sampler != nullptr;
}

// Only the second call, which asks for the data, meets a missing permission.
CUptiResult give_availability(const Device& device, uint8_t* image, size_t& size) {
  if (image == nullptr) {
    size = kAvailabilityBytes;
    return CUPTI_SUCCESS;
  }
  if (size < kAvailabilityBytes) violation("the availability image is smaller than the first call said");
  if (const CUptiResult result = counter_access(device)) return result;
  if (counters_in_use(device)) return refuse(CUPTI_ERROR_HARDWARE_BUSY);
  const std::string text = std::string(kAvailabilityMagic) + device.gpu.chip;
  std::memcpy(image, text.c_str(), text.size() + 1);
  return CUPTI_SUCCESS;
}

const char* chip_of_availability(const uint8_t* image) {
  const auto* text = reinterpret_cast<const char*>(image);
  const bool ours =
      text != nullptr && std::strncmp(text, kAvailabilityMagic.data(), kAvailabilityMagic.size()) == 0;
  return ours ? text + kAvailabilityMagic.size() : nullptr;
}

CUptiResult ImageFactory::plan(const Gpu& gpu, const char** metrics, size_t count, size_t rows, size_t& size,
                               size_t row_bytes) {
  if (metrics == nullptr || count == 0 || rows == 0) return CUPTI_ERROR_INVALID_PARAMETER;
  prefix_ = Image::prefix(gpu.chip, {metrics, metrics + count}, row_bytes);
  rows_ = rows;
  size = Image::at(prefix_.data()).size_with(rows);
  return CUPTI_SUCCESS;
}

CUptiResult ImageFactory::initialise(uint8_t* bytes, size_t size) const {
  if (bytes == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  if (prefix_.empty())
    violation("GetCounterDataSize has not told this object which metrics the image is for");
  const Image& prefix = Image::at(prefix_.data());
  if (size != prefix.size_with(rows_)) violation("the size is not the one that GetCounterDataSize gave last");
  prefix.initialise_copy(bytes, rows_);
  this_event().detail = std::to_string(size);
  return CUPTI_SUCCESS;
}

void check_mapped(const void* address, const char* what) {
  const auto* byte = static_cast<const char*>(address);
  const char* page = byte - reinterpret_cast<uintptr_t>(address) % static_cast<uintptr_t>(getpagesize());
  if (msync(const_cast<char*>(page), 1, MS_ASYNC) != 0 && errno == ENOMEM) {
    violation(std::string(what) + " has been freed");
  }
}

CUPTI_API(cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params) {
  if (has(Fault::no_gpu)) return CUPTI_ERROR_UNKNOWN;
  check_cupti_usable();
  if (driver_state() == DriverState::cold) violation("cuInit has not succeeded");
  if (has(Fault::old_driver)) return CUPTI_ERROR_NOT_INITIALIZED;
  profiler_initialised = true;
  register_teardown("the profiler");
  return CUPTI_SUCCESS;
}

CUPTI_API(cuptiProfilerDeInitialize, CUpti_Profiler_DeInitialize_Params) {
  check_profiler_initialised();  // it is not counted: a second call crashes
  profiler_initialised = false;
  return CUPTI_SUCCESS;
}

CUPTI_GROWN_API(cuptiProfilerDeviceSupported, CUpti_Profiler_DeviceSupported_Params, api) {
  check_profiler_initialised();
  const Device* device = find_device(p.cuDevice);
  if (device == nullptr) return CUPTI_ERROR_INVALID_DEVICE;
  p.sli = p.vGpu = p.confidentialCompute = p.cmp = p.wsl = CUPTI_PROFILER_CONFIGURATION_SUPPORTED;
  p.isSupported = p.architecture = architecture_supported(device->gpu)
                                       ? CUPTI_PROFILER_CONFIGURATION_SUPPORTED
                                       : CUPTI_PROFILER_CONFIGURATION_UNSUPPORTED;
  return CUPTI_SUCCESS;
}

CUPTI_API(cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params) {
  check_profiler_initialised();
  const Device* device = find_device(static_cast<int64_t>(p.deviceIndex));
  if (device == nullptr) return CUPTI_ERROR_INVALID_DEVICE;
  p.pChipName = device->gpu.chip;
  return CUPTI_SUCCESS;
}

CUPTI_GROWN_API(cuptiProfilerGetCounterAvailability, CUpti_Profiler_GetCounterAvailability_Params,
                pCounterAvailabilityImage) {
  check_profiler_initialised();
  const Context* context = live_context(p.ctx);
  if (context == nullptr) return CUPTI_ERROR_INVALID_CONTEXT;
  if (context->open_captures > 0) violation("a stream capture is open");
  return give_availability(*context->device, p.pCounterAvailabilityImage, p.counterAvailabilityImageSize);
}

}  // namespace sim
