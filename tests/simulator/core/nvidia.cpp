#include "core/nvidia.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <cstring>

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

void check_params(const void* params, size_t size, size_t oldest_size) {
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
}

}  // namespace sim
