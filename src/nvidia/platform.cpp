#include "nvidia/platform.hpp"

#include <cuda.h>
#include <glob.h>
#include <unistd.h>

#include <fstream>

#include "nvidia/call.hpp"
#include "text/strings.hpp"

namespace kprof::nvidia {
namespace {

std::optional<std::string> first_forbidden(const std::string& pattern) {
  std::optional<std::string> forbidden;
  glob_t found{};
  if (glob(pattern.c_str(), GLOB_BRACE, nullptr, &found) == 0) {
    for (std::size_t i = 0; i < found.gl_pathc && !forbidden; ++i) {
      if (access(found.gl_pathv[i], R_OK | W_OK) != 0) forbidden = found.gl_pathv[i];
    }
  }
  globfree(&found);
  return forbidden;
}

}  // namespace

std::string cuda_release(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

void require_driver_for_cupti() {
  const int cupti = cupti_version();
  const int needed = cupti < 130000 ? 12 : cupti / 10000;
  if (driver_version() / 1000 >= needed) return;
  throw Trouble(
      {"old_driver",
       "the driver supports CUDA " + cuda_release(driver_version()) + ", but " + cupti_path() +
           " belongs to CUDA " + std::to_string(needed),
       "Update the driver, or set KPROF_CUPTI_LIBRARY to a CUPTI of the driver's major version (12.6 "
       "Update 2 at the oldest)."});
}

bool is_alive(ContextHandle context) {
  unsigned version = 0;
  const auto& get_version = KPROF_DRIVER(cuCtxGetApiVersion);  // the runtime asks the same way
  const CUresult result = get_version.raw(context, &version);
  if (result == CUDA_ERROR_INVALID_CONTEXT || result == CUDA_ERROR_CONTEXT_IS_DESTROYED) return false;
  get_version.check(result);
  return true;
}

std::optional<Diagnostic> tegra_obstacle(const std::string& root) {
  std::string line;  // "# R36 (release), REVISION: 4.0, ..."
  if (!std::getline(std::ifstream(root + "/etc/nv_tegra_release"), line)) return std::nullopt;

  const auto words = text::split(line, ' ');
  const auto release = words.size() > 1 ? text::to_unsigned(words[1].substr(1)) : std::nullopt;
  if (release && *release < 36) {
    return Diagnostic{
        "old_jetpack",
        "Jetson Linux R" + std::to_string(*release) + " (JetPack 5 or older) predates CUPTI's Range Profiler",
        "Upgrade to a JetPack with CUDA 12.6 Update 2 or later."};
  }
  if (const auto node = first_forbidden(root + "/dev/{nvgpu/*/prof*,nvhost-prof*}")) {
    return Diagnostic{"permission_denied", "this user may not open the Jetson's profiling device " + *node,
                      "Run as root. From CUDA 13 on, joining the group that owns the device is enough."};
  }
  return std::nullopt;
}

}  // namespace kprof::nvidia
