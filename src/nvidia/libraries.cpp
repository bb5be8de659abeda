#include "nvidia/libraries.hpp"

#include <cuda.h>
#include <cupti_version.h>
#include <dlfcn.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mutex.hpp"
#include "base/text/settings.hpp"
#include "base/text/strings.hpp"
#include "base/text/variable_names.hpp"
#include "io/files.hpp"
#include "nvidia/call.hpp"
#include "nvidia/cupti_advice.hpp"
#include "nvidia/cupti_search.hpp"
#include "nvidia/platform.hpp"

namespace kprof::nvidia {
namespace {

void* open_library(const std::string& path) { return dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL); }

std::string loader_error() {
  const char* error = dlerror();
  return error != nullptr ? error : "the loader gave no reason";
}

struct Driver {
  void* handle;
  int version;
};

Driver load_driver() {
  constexpr const char* fix =
      "Install NVIDIA's driver. In a container, pass the GPU in (`docker run --gpus all`). Keep the "
      "toolkit's `stubs` folder out of LD_LIBRARY_PATH.";
  Driver driver{open_library("libcuda.so.1"), 0};
  if (driver.handle == nullptr)
    throw Trouble({"no_driver", "there is no NVIDIA driver: " + loader_error(), fix});
  auto* get_version =
      reinterpret_cast<decltype(&cuDriverGetVersion)>(dlsym(driver.handle, "cuDriverGetVersion"));
  const CUresult result = get_version != nullptr ? get_version(&driver.version) : CUDA_ERROR_STUB_LIBRARY;
  if (result == CUDA_ERROR_STUB_LIBRARY) {
    throw Trouble({"no_driver", "libcuda.so.1 is the toolkit's stub, not a driver", fix});
  }
  // Not call_failed: it asks the driver for the error's name, and the driver is still being loaded.
  if (result != CUDA_SUCCESS) {
    throw Trouble({"call_failed", "cuDriverGetVersion failed with error " + std::to_string(result), fix},
                  result);
  }
  return driver;
}

const Driver& driver() {
  static const Driver loaded = load_driver();
  return loaded;
}

// Zero where there is no driver. Any other trouble with it is thrown.
int driver_version_if_any() {
  try {
    return driver().version;
  } catch (const Trouble& trouble) {
    if (trouble.diagnostic().code != "no_driver") throw;
    return 0;
  }
}

struct ExtraFolders {
  base::Mutex mutex;
  std::vector<std::string> folders KPROF_GUARDED_BY(mutex);
};

ExtraFolders& extra_folders() {
  static auto* const extra = new ExtraFolders;
  return *extra;
}

Installation this_installation() { return {driver_version_if_any(), jetson_release()}; }

void* open_named_cupti(const std::string& named, int driver) {
  struct stat status {};
  const bool is_folder = stat(named.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
  std::string problem = "the folder holds no libcupti.so.13, libcupti.so.12 or libcupti.so.11.x";
  for (const auto& path : is_folder ? cupti_candidates_in(named, driver) : std::vector{named}) {
    if (is_folder && access(path.c_str(), F_OK) != 0) continue;
    if (void* handle = open_library(path)) return handle;
    problem = loader_error();
  }
  throw Trouble({"no_cupti",
                 "KPROF_CUPTI_LIBRARY is " + text::quote(named) + ", which cannot be loaded: " + problem,
                 "Set it to the path of libcupti.so, or unset it."});
}

struct Cupti {
  void* handle = nullptr;
  CuptiOrigin origin = CuptiOrigin::search;
  std::string path = {};
  void* nvperf = nullptr;  // null for a CUPTI that only traces, which does not need it
};

Cupti open_cupti(int driver) {
  // Two CUPTIs in one process would fight over the driver, so one that is already here wins.
  if (const auto loaded = loaded_library("libcupti")) {
    if (void* handle = open_library(*loaded)) return {handle, CuptiOrigin::program};
  }
  if (const auto named = text::variable(text::cupti_library_variable))
    return {open_named_cupti(text::expand_home(*named), driver), CuptiOrigin::variable};
  const base::Lock lock(extra_folders().mutex);
  for (const auto& candidate : cupti_candidates(driver, extra_folders().folders)) {
    if (void* handle = open_library(candidate)) return {handle, CuptiOrigin::search};
  }
  throw Trouble({"no_cupti", "CUPTI (libcupti.so, of CUDA 11.4 or later) was not found",
                 how_to_get_cupti(this_installation())});
}

// CUPTI opens its siblings by bare name, and so may miss them or get another toolkit's.
void* open_sibling(const std::string& cupti_path, const std::string& name) {
  if (void* handle = open_library(io::folder_of(cupti_path) + "/" + name)) return handle;
  if (void* handle = open_library(name)) return handle;
  const std::string message = name + " is not beside " + cupti_path + ": " + loader_error();
  throw Trouble({"no_cupti", message, how_to_get_cupti(this_installation())});
}

Cupti load_cupti() {
  const int driver = driver_version_if_any();
  Cupti cupti = open_cupti(driver);
  link_map* map = nullptr;
  if (dlinfo(cupti.handle, RTLD_DI_LINKMAP, &map) == 0) cupti.path = map->l_name;

  if (dlsym(cupti.handle, "cuptiSubscribe") == nullptr) {
    throw Trouble({"no_cupti", cupti.path + " is not CUPTI: it has no cuptiSubscribe",
                   how_to_get_cupti(this_installation())});
  }
  if (dlsym(cupti.handle, "cuptiRangeProfilerEnable") == nullptr) return cupti;
  // CUPTI 13.2 is recognised by a new symbol, because without a driver even its cuptiGetVersion crashes.
  if (driver == 0 && dlsym(cupti.handle, "cuptiProfilerHostGetSinglePassSets") != nullptr) {
    throw Trouble({"no_driver",
                   cupti.path + " is CUPTI 13.2 or later, which cannot be called without NVIDIA's driver",
                   "Install the driver, or set KPROF_CUPTI_LIBRARY to a CUPTI from 12.6 Update 2 to 13.1."});
  }
  cupti.nvperf = open_sibling(cupti.path, "libnvperf_host.so");
  // Documented as needed, though not always shipped.
  open_library(io::folder_of(cupti.path) + "/libnvperf_target.so");
  return cupti;
}

const Cupti& cupti() {
  static const auto* const loaded = new Cupti(load_cupti());
  return *loaded;
}

// The copy on the search path would belong to another release, so an old CUPTI gets its own or none.
void* open_checkpoint() {
  if (cupti_has_counters()) return open_sibling(cupti().path, "libcheckpoint.so");
  if (void* handle = open_library(io::folder_of(cupti().path) + "/libcheckpoint.so")) return handle;
  refuse_old_cupti("comes without libcheckpoint.so, which restore_memory needs");
}

void* handle_of(Library library) {
  switch (library) {
    case Library::driver: return driver().handle;
    case Library::cupti: return cupti().handle;
    case Library::nvperf: return cupti().nvperf;
    case Library::checkpoint: break;
  }
  static void* const checkpoint = open_checkpoint();
  return checkpoint;
}

// An old CUPTI has some of these, but they lead nowhere without the Range Profiler, and they take shorter
// structs. Its cuptiProfilerInitialize would also fail for want of NVPERF, and blame the driver.
bool serves_counters(Library library, std::string_view name) {
  return library == Library::nvperf || text::starts_with(name, "cuptiProfiler") ||
         text::starts_with(name, "cuptiRangeProfiler") || text::starts_with(name, "cuptiPmSampling");
}

}  // namespace

void* find_symbol(Library library, const char* name) {
  if (serves_counters(library, name) && !cupti_has_counters()) return nullptr;
  return dlsym(handle_of(library), name);
}

void* require_symbol(Library library, const char* name) {
  if (void* symbol = find_symbol(library, name)) return symbol;
  if (library == Library::driver) {
    throw Trouble(
        {"old_driver", std::string("the driver has no ") + name, "Update it to release 560 or later."});
  }
  if (serves_counters(library, name)) require_cupti_counters();
  refuse_old_cupti(std::string("has no ") + name);
}

void require_driver() { driver(); }
int driver_version() { return driver().version; }

int cupti_version() {
  static const int version = [] {
    std::uint32_t number = 0;
    KPROF_CUPTI(cuptiGetVersion)(&number);
    return static_cast<int>(number);
  }();
  return version;
}

std::string cupti_path() { return cupti().path; }

bool cupti_has_counters() { return cupti().nvperf != nullptr; }

void require_cupti_counters() {
  if (cupti_has_counters()) return;
  refuse_old_cupti("has no Range Profiler, which came with CUDA 12.6 Update 2");
}

void refuse_old_cupti(const std::string& lack) {
  throw Trouble(cupti_is_old(cupti().path, lack, cupti().origin, this_installation()));
}

void add_cupti_folder(const std::string& folder) {
  const base::Lock lock(extra_folders().mutex);
  extra_folders().folders.push_back(folder);
}

}  // namespace kprof::nvidia
