#include "nvidia/cupti_search.hpp"

#include <link.h>

#include "text/settings.hpp"
#include "text/strings.hpp"

namespace kprof::nvidia {

std::optional<std::string> loaded_library(const std::string& prefix) {
  struct Search {
    std::string_view prefix;
    const char* found;
  } search{prefix, nullptr};
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* data) {
        auto& wanted = *static_cast<Search*>(data);
        const std::string_view path = info->dlpi_name;
        if (!text::starts_with(path.substr(path.rfind('/') + 1), wanted.prefix)) return 0;
        wanted.found = info->dlpi_name;
        return 1;
      },
      &search);
  if (search.found == nullptr) return std::nullopt;
  return search.found;
}

std::string folder_of(const std::string& path) {
  const auto slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, slash);
}

std::vector<std::string> cupti_candidates(int driver, std::vector<std::string> folders) {
  const auto add_toolkit = [&](const std::string& root) {
    for (const char* inside : {"/lib64", "/lib", "/extras/CUPTI/lib64"}) folders.push_back(root + inside);
  };
  if (const auto runtime = loaded_library("libcudart.so")) folders.push_back(folder_of(*runtime));
  for (const char* name : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const auto root = text::variable(name)) add_toolkit(*root);
  }
  folders.emplace_back(KPROF_BUILD_CUPTI_FOLDER);
  if (const auto root = text::variable("CONDA_PREFIX")) add_toolkit(*root);
  add_toolkit("/usr/local/cuda");

  // A CUPTI that is too new for the driver comes last, so that the diagnostic can say so.
  const bool driver_is_12 = driver / 1000 == 12;
  std::vector<std::string> candidates;
  for (const char* major : {driver_is_12 ? "12" : "13", driver_is_12 ? "13" : "12"}) {
    const std::string name = std::string("libcupti.so.") + major;
    for (const auto& folder : folders) candidates.push_back(text::join({folder, name}, "/"));
    candidates.push_back(name);
  }
  return candidates;
}

}  // namespace kprof::nvidia
