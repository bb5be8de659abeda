#include "core/nvidia.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "core/faults.hpp"

namespace sim {
namespace {

std::string real_cupti_path() {
  const char* given = std::getenv("KPROF_SIM_REAL_CUPTI");
  return given != nullptr && *given != '\0' ? given : KPROF_SIM_DEFAULT_REAL_CUPTI;
}

void* open_library(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr)
    bad_setup(std::string(dlerror()) + "; set KPROF_SIM_REAL_CUPTI to NVIDIA's libcupti");
  return library;
}

void* real_nvperf() {
  static void* const library = [] {
    const std::string cupti = real_cupti_path();
    return open_library(cupti.substr(0, cupti.rfind('/') + 1) + "libnvperf_host.so");
  }();
  return library;
}

// CUPTI opens NVPERF by its bare name. A loaded library of that soname wins over the search path, and the
// simulator's own has no soname.
void* real_cupti() {
  real_nvperf();
  static void* const library = open_library(real_cupti_path());
  return library;
}

// CUPTI 13.1 and 13.2 each added a field to one of these structs, and clear it whatever structSize says.
size_t bytes_written_past(std::string_view function) {
  if (has(Fault::cupti_11) || has(Fault::cupti_12)) return 0;
  if (function == "cuptiProfilerHostInitialize") return 8;
  return function == "cuptiProfilerGetCounterAvailability" ? 1 : 0;
}

void write_past(char* end) {
  const size_t count = bytes_written_past(this_event().call);
  if (std::any_of(end, end + count, [](char byte) { return byte != 0; }))
    violation("CUPTI 13.1 and later write past these params, and there is no zeroed room after them");
  std::fill_n(end, count, 0);
}

}  // namespace

void* real_cupti_function(const char* name) {
  const Unlocked unlocked;
  return dlsym(real_cupti(), name);
}

void* real_nvperf_function(const char* name) {
  const Unlocked unlocked;
  return dlsym(real_nvperf(), name);
}

bool& inside_nvidia() {
  static thread_local bool inside = false;
  return inside;
}

void check_params(void* params, size_t size, size_t oldest_size) {
  struct Head {
    size_t size;
    const void* reserved;
  } head{};
  if (params == nullptr) violation("the params are null");
  std::memcpy(&head, params, sizeof head);
  if (head.size != size && head.size != oldest_size) {
    violation("structSize is " + std::to_string(head.size) + ", not " + std::to_string(oldest_size));
  }
  if (head.reserved != nullptr) violation("pPriv is not null");
  write_past(static_cast<char*>(params) + oldest_size);
}

}  // namespace sim
